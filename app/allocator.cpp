// jemalloc reads its options from this symbol. By default it hands a block of 8 MiB or more
// straight back to the kernel, and each large transaction or leaderboard merge would pay for fresh
// pages.
extern "C" {
const char* malloc_conf = "oversize_threshold:0";
}
