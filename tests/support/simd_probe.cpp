#include "simd_probe.hpp"

#include "cpu/simd/noise.hpp"

namespace mixula::test {
namespace {

namespace simd = cpu::HWY_NAMESPACE;
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
double last_lane(const simd::Pack<T>& pack) {
  T lanes[simd::Pack<T>::lanes];
  pack.store(lanes);
  return lanes[simd::Pack<T>::lanes - 1];
}

template <class T, class Real = simd::Pack<T>>
constexpr PackProbe probe_of = {
    [](double x) { return last_lane(exp(Real(x))); },
    [](double x) { return last_lane(log(Real(x))); },
    [](double x) { return last_lane(sincos(Real(x)).sin); },
    [](double x) { return last_lane(sincos(Real(x)).cos); },
    [](double x, double y) { return last_lane(pow(Real(x), Real(y))); },
    [](double radius, double angle) { return last_lane(box_muller(Real(radius), Real(angle), Real(1)).second); }};

PhiloxBlock<Word> philox(PhiloxBlock<Word> counter, Seed seed, bool by_prefix) {
  using simd::spread;
  const simd::Philox generator(seed);
  PhiloxBlock<simd::Words> blocks[] = {{spread(counter.x), spread(counter.y), spread(counter.z), spread(counter.w)}};
  if (by_prefix) {
    const PhiloxBlock<simd::Words> prefixes[] = {generator.prefix(blocks[0].x, counter.z, blocks[0].w)};
    generator.finish(prefixes, counter.y, counter.z, blocks);
  } else {
    generator(blocks);
  }
  const auto& [x, y, z, w] = blocks[0];
  return {Word(hn::GetLane(x)), Word(hn::GetLane(y)), Word(hn::GetLane(z)), Word(hn::GetLane(w))};
}

}  // namespace

const SimdProbe MIXULA_SIMD_TABLE = {probe_of<float>, probe_of<double>, philox};

}  // namespace mixula::test
