#pragma once

#include <optional>

#include "semiden/regions.hpp"

namespace inkspread::semiden {

// A vote counts from here on. One pair between rows that are not noise is always enough.
constexpr double kDecisiveVote = 0.5;

// Decides which linked regions belong together, and which of those pairs to join first.
class Judge {
 public:
  Judge(double n_rows, double min_rows, bool has_votes);

  // How soon to join the two, higher being sooner, or nothing if they are to stay apart.
  std::optional<float> urgency(const Region& first, const Region& second, const Link& link) const;

 private:
  double root_rows_;
  double min_rows_;
  double threshold_;
};

}  // namespace inkspread::semiden
