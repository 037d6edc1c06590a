// A one-dimensional law as a monotone curve from normal scores to values, in a form that a kernel can read.
#pragma once

#include <mixula/maths/base.hpp>

#include <cmath>

namespace mixula::backend {

/// Stretches the support over the whole line: x = exp(s) for a radius, else x = centre + width sinh(s).
struct Chart {
  bool logarithmic = false;
  double centre = 0;
  double width = 1;

  [[nodiscard]] MIXULA_HD double value_at(double s) const {
    return logarithmic ? std::exp(s) : centre + width * std::sinh(s);
  }

  [[nodiscard]] MIXULA_HD double position_of(double x) const {
    return logarithmic ? std::log(x) : std::asinh((x - centre) / width);
  }
};

struct CurveNode {
  double x;
  double y;
  double slope;
};

/// Cubic Hermite interpolation of increasing nodes. It stays monotone across gaps in the law, and is flat outside.
MIXULA_HD double interpolate(const CurveNode* nodes, int count, double x) {
  if (!(x > nodes[0].x)) return nodes[0].y;
  if (x >= nodes[count - 1].x) return nodes[count - 1].y;
  int low = 0;
  for (int length = count; length > 1;) {
    const int half = length / 2;
    low += nodes[low + half].x <= x ? half : 0;
    length -= half;
  }
  const CurveNode& a = nodes[low];
  const CurveNode& b = nodes[low + 1];
  const double run = b.x - a.x;
  const double rise = b.y - a.y;
  const double t = (x - a.x) / run;
  const double start = a.slope * run < 3 * rise ? a.slope * run : 3 * rise;
  const double end = b.slope * run < 3 * rise ? b.slope * run : 3 * rise;
  return a.y + t * (start + t * (3 * rise - 2 * start - end + t * (start + end - 2 * rise)));
}

struct QuantileCurve {
  const CurveNode* nodes;  ///< From normal score to chart position.
  int count;
  Chart chart;

  MIXULA_HD double operator()(double score) const { return chart.value_at(interpolate(nodes, count, score)); }
};

}  // namespace mixula::backend
