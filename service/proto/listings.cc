#include "service/proto/listings.h"

#include "service/proto/wire.h"

namespace passgym::service {

void ToProto(const FunctionListing& listing, proto::FunctionListing* message) {
  message->set_name(listing.name);
  message->set_symbol(listing.symbol);
  message->set_bytes(listing.bytes);
  ToProto(listing.opcodes, message->mutable_opcodes());
  ToProto(listing.spellings, message->mutable_spellings());
  message->set_assembly(listing.assembly);
  message->set_problem(listing.problem);
  if (!listing.figures) return;
  proto::BlockFigures& figures = *message->mutable_figures();
  figures.set_micro_operations(listing.figures->micro_operations);
  figures.set_throughput(listing.figures->throughput);
  figures.set_latency(listing.figures->latency);
  figures.set_cycles(listing.figures->cycles);
}

FunctionListing FromProto(const proto::FunctionListing& message) {
  FunctionListing listing{.name = message.name(),
                          .symbol = message.symbol(),
                          .bytes = message.bytes(),
                          .opcodes = FromProto(message.opcodes()),
                          .spellings = FromProto(message.spellings()),
                          .assembly = message.assembly(),
                          .problem = message.problem()};
  if (const proto::BlockFigures& figures = message.figures(); message.has_figures()) {
    listing.figures = {figures.micro_operations(), figures.throughput(), figures.latency(),
                       figures.cycles()};
  }
  return listing;
}

}  // namespace passgym::service
