#pragma once

#include <vector>

#include "base/types.hpp"

namespace inkspread::semiden {

// Scores for a few of many clusters. Clearing costs only as much as was added.
class Tally {
 public:
  explicit Tally(Index n_clusters) : scores_(n_clusters, 0), is_candidate_(n_clusters, false) {}

  // Scores a cluster and lets it win. Noise is no cluster, and is passed over.
  void propose(Label cluster, double score) {
    if (cluster == kNoise) return;
    if (!is_candidate_[cluster]) candidates_.push_back(cluster);
    is_candidate_[cluster] = true;
    scores_[cluster] += score;
  }

  // Changes the score of a cluster that has been proposed.
  void adjust(Label cluster, double score) {
    if (cluster != kNoise && is_candidate_[cluster]) scores_[cluster] += score;
  }

  const std::vector<Label>& candidates() const { return candidates_; }

  struct Winner {
    Label cluster = kNoise;
    double score = 0;
  };

  // The best cluster that is allowed, the first proposed among equals. Clears the tally.
  template <class Allowed>
  Winner take_best(Allowed allowed) {
    Winner best;
    for (const Label cluster : candidates_) {
      if ((best.cluster == kNoise || scores_[cluster] > best.score) && allowed(cluster)) {
        best = {cluster, scores_[cluster]};
      }
      scores_[cluster] = 0;
      is_candidate_[cluster] = false;
    }
    candidates_.clear();
    return best;
  }

  Winner take_best() {
    return take_best([](Label) { return true; });
  }

 private:
  std::vector<double> scores_;
  std::vector<char> is_candidate_;
  std::vector<Label> candidates_;
};

}  // namespace inkspread::semiden
