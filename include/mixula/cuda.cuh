// The library for CUDA programs with potentials, memory and kernels of their own. Needs nvcc and C++20.
#pragma once

#include <mixula/device_step.cuh>
#include <mixula/gauge.cuh>
#include <mixula/potentials/builtin.hpp>
#include <mixula/stepper.cuh>
