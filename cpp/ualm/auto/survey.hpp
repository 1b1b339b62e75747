// The first pass of an automatic fit: a sample that ignores the rows' order, weights and chunks.
#pragma once

#include "base/buffer.hpp"
#include "ualm/source.hpp"

namespace inkspread::ualm {

constexpr Index kSurveySize = 4096;

// The kSurveySize distinct rows with the smallest hash, in the grid's space, row by row. The survey
// of several surveys, joined, is the survey of all their rows.
Buffer<double> survey(const Source& source, Executor& executor);

// Estimates how many distinct rows the survey was drawn from.
double count_distinct(const Rows& sample);

}  // namespace inkspread::ualm
