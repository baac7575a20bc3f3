passgym_library(passgym_report SOURCES csv.cc html.cc plot.cc table.cc PUBLIC passgym_stores)
