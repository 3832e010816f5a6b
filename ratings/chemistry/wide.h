// The model is scalar arithmetic and short fixed vectors, which AVX2 does in a seventh fewer
// instructions. Every operation is rounded as before, so the bits are the same.
#pragma once

namespace teamskill::chemistry {

#ifdef __x86_64__
template <typename Work>
[[gnu::target("avx2"), gnu::flatten]] auto run_wide(const Work& work) {
  return work();
}
#else
template <typename Work>
auto run_wide(const Work& work) {
  return work();
}
#endif

// Runs `work`, compiled with all that it calls in its own file for AVX2 if `wide`.
template <typename Work>
auto run_compiled_for(bool wide, const Work& work) {
  return wide ? run_wide(work) : work();
}

}  // namespace teamskill::chemistry
