pub fn longest_word(text: &[u8]) -> usize {
    text.split(|byte| !byte.is_ascii_alphabetic()).map(|word| word.len()).max().unwrap_or(0)
}

pub fn histogram(text: &[u8], counts: &mut [u32; 256]) {
    for byte in text {
        counts[*byte as usize] += 1;
    }
}
