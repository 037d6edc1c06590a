// Must not compile. Each line that says `expect:` gives one error, which holds the words that follow.
#include <mixula/device_step.cuh>
#include <mixula/stepper.cuh>

#include <vector>

using namespace mixula;

struct Untagged {};
struct Empty : Radial {};
struct NotConst : Separable {
  __device__ float derivative(float x) { return x; }
};
struct Misspelt : General {
  template <class View>
  __device__ float enrgy(const View& x) const;
};
struct Unevaluated : Summed {};
struct Owning : Radial {
  std::vector<float> weights;
};
struct SlopeAlone : Radial {
  __device__ float slope(float r2) const { return r2; }
};

void use(float* x, double* wide, const ChainOptions& options) {
  Stepper<float> ula(options, nullptr);
  Stepper<float, schemes::Mala> mala(options, nullptr);
  ula.advance_async(x, Untagged{}, 1, nullptr);       // expect: derives from mixula::Radial
  ula.advance_async(x, Empty{}, 1, nullptr);          // expect: a Radial potential needs 'Real slope
  ula.advance_async(x, NotConst{}, 1, nullptr);       // expect: a Separable potential needs 'Real derivative
  ula.advance_async(x, Misspelt{}, 1, nullptr);       // expect: a General potential needs
  ula.advance_async(x, Unevaluated{}, 1, nullptr);    // expect: a Summed or Linear potential needs
  ula.advance_async(x, Owning{}, 1, nullptr);         // expect: pointers but not containers
  mala.advance_async(x, SlopeAlone{}, 1, nullptr);    // expect: this scheme reads energies
  ula.advance_async(wide, SlopeAlone{}, 1, nullptr);  // expect: of numbers of the type Real
}
