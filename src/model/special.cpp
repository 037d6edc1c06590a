#include "model/special.hpp"

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace mixula::model {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double normal_cdf(double z) { return 0.5 * std::erfc(-z / std::numbers::sqrt2); }

double normal_score(double below, double above) {
  const double size = std::numbers::sqrt2 * boost::math::erfc_inv(2 * std::min(below, above), InDouble());
  return below < above ? -size : size;
}

double gamma_upper_quantile(double mean, double variance, double above) {
  if (!(variance > 1e-8 * mean * mean)) return mean;
  return variance / mean * boost::math::gamma_q_inv(mean * mean / variance, above, InDouble());
}

double digamma(double x) { return boost::math::digamma(x, InDouble()); }

double log_gamma(double x) { return boost::math::lgamma(x, InDouble()); }

double gamma_cdf(double shape, double x) { return boost::math::gamma_p(shape, x); }

}  // namespace mixula::model
