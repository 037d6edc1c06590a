// The library for plain C++. For device functors of your own, include <mixula/cuda.cuh>.
#pragma once

#include <mixula/bench.hpp>
#include <mixula/catalog.hpp>
#include <mixula/compare.hpp>
#include <mixula/ensemble.hpp>
#include <mixula/error.hpp>
#include <mixula/exact_law.hpp>
#include <mixula/measure.hpp>
#include <mixula/run.hpp>
#include <mixula/sweep.hpp>
#include <mixula/theory.hpp>
