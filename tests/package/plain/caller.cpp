// The library has a libstdc++ of its own. This program checks what the two copies must agree on.
#include <mixula/mixula.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <system_error>

// An allocator whose blocks the usual one cannot free, nor it the usual one's.
void* operator new(std::size_t size) { return static_cast<char*>(std::malloc(size + 16)) + 16; }
void operator delete(void* block) noexcept { std::free(block == nullptr ? block : static_cast<char*>(block) - 16); }
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

int main() {
  int caught = 0;
  try {
    const mixula::Ensemble refused({.potential = {"no such potential"}, .dim = 2, .step_size = 0.1});
  } catch (const mixula::InputError&) {
    ++caught;
  }
  mixula::Ensemble ensemble({.potential = {"gaussian"}, .dim = 2, .step_size = 0.1});
  try {
    ensemble.save("no such folder/states.npy");
  } catch (const std::system_error& error) {
    caught += error.code() == std::errc::no_such_file_or_directory ? 1 : 0;
  }
  const bool has_value = ensemble.measure({"kl"}).front().value.has_value();
  std::printf("caught %d of 2, with %d left uncaught\n", caught, std::uncaught_exceptions());
  return caught == 2 && std::uncaught_exceptions() == 0 && has_value ? 0 : 1;
}
