#include "density/dip.hpp"

#include <algorithm>
#include <cmath>

namespace inkspread::density {
namespace {

// `count` consecutive spacings from reading `first` on.
struct Window {
  Index first;
  Index count;
  double rate;
  double worth = 1;  // in draws, of each reading
  double fee = 0;    // for having been picked as the best of many places
};

class Line {
 public:
  Line(const std::vector<Reading>& left, const std::vector<Reading>& right)
      : readings_(left.size() + right.size()) {
    std::merge(left.begin(), left.end(), right.begin(), right.end(), readings_.begin(), precedes);
    // Each weight becomes the mass up to the middle of its reading.
    double mass = 0;
    double squares = 0;
    for (Reading& reading : readings_) {
      mass += reading.weight;
      squares += reading.weight * reading.weight;
      reading.weight = mass - reading.weight / 2;
    }
    unit_ = squares / mass;
    least_width_ = 1e-9 * (readings_.back().position - readings_[0].position) + 1e-300;
  }

  static constexpr auto precedes = [](const Reading& one, const Reading& other) {
    return one.position < other.position;
  };

  Index size() const { return length(readings_); }

  Index rank_of(double position) const {
    return std::lower_bound(readings_.begin(), readings_.end(), Reading{position, 0}, precedes) -
           readings_.begin();
  }

  // The fullest window, or the emptiest if `sign` is -1, that starts in [first, last].
  Window extreme(Index first, Index last, Index count, double sign) const {
    Window best{first, count, -sign * kInfinity};
    for (Index at = last;; at = std::max(first, at - 1 - count / 4)) {
      const Reading& from = readings_[at];
      const Reading& to = readings_[at + count];
      const double rate = (to.weight - from.weight) / (to.position - from.position + least_width_);
      if (sign * rate > sign * best.rate) best = {at, count, rate};
      if (at == first) break;
    }
    best.worth = std::min(
        1.0, (readings_[best.first + count].weight - readings_[best.first].weight) / unit_ / count);
    best.fee = 0.83 * std::log1p(1.0 * (last - first) / count);
    return best;
  }

 private:
  std::vector<Reading> readings_;
  double least_width_;
  // The weight that counts as one draw. Light readings say nothing of where heavy ones are missing.
  double unit_;
};

// Windows of all sizes from first to last, counted in readings.
std::vector<Window> peaks_between(const Line& line, Index first, Index last) {
  std::vector<Window> peaks;
  for (Index count = last - first; count >= 2; count = count * 2 / 3) {
    const Window peak = line.extreme(first, last - count, count, 1);
    if (peaks.empty() || peak.rate > peaks.back().rate) peaks.push_back(peak);
  }
  return peaks;
}

double against_peaks(const Window& valley, const std::vector<Window>& peaks, bool on_left,
                     double dispersion) {
  double best = 0;
  for (const Window& peak : peaks) {
    // The part of a peak's window that lies in the valley's does not count twice.
    const auto count =
        peak.worth *
        static_cast<double>(
            std::min(peak.count, on_left ? valley.first - peak.first
                                         : peak.first + peak.count - valley.first - valley.count));
    const auto n_low = valley.worth * static_cast<double>(valley.count);
    if (count < 1) continue;
    best = std::max(
        best, poisson_ratio(n_low, n_low / valley.rate, count, count / peak.rate) / dispersion -
                  peak.fee);
  }
  return best;
}

}  // namespace

double poisson_ratio(double count, double width, double other_count, double other_width) {
  if (!(count * other_width < other_count * width)) return 0;
  const double rate = (count + other_count) / (width + other_width);
  return count * std::log(count / width / rate) +
         other_count * std::log(other_count / other_width / rate);
}

double dip_evidence(std::vector<Reading>& left, std::vector<Reading>& right, double dispersion,
                    double share) {
  if (left.size() < 3 || right.size() < 3) return 0;
  std::sort(left.begin(), left.end(), Line::precedes);
  std::sort(right.begin(), right.end(), Line::precedes);
  const Line line(left, right);
  // The sides may overlap, so they meet halfway between their inner fringes.
  const double border =
      (left[left.size() - 1 - left.size() / 16].position + right[right.size() / 16].position) / 2;
  const Index last = line.size() - 1;
  const Index middle = std::clamp<Index>(line.rank_of(border), 3, last - 2);
  const std::vector<Window> left_peaks = peaks_between(line, 0, middle - 1);
  const std::vector<Window> right_peaks = peaks_between(line, middle, last);
  double best = 0;
  for (Index count = 1; count < line.size() / 2; count += 1 + count / 2) {
    const Index slack = 2 + std::min(middle, last - middle) / 17;
    const Index earliest = std::max<Index>(2, middle - count - slack);
    const Index latest = std::min(last - 2 - count, middle - 1 + slack);
    if (earliest > latest) break;
    Window valley = line.extreme(earliest, latest, count, -1);
    valley.rate /= share;
    const double on_left = against_peaks(valley, left_peaks, true, dispersion);
    const double on_right = against_peaks(valley, right_peaks, false, dispersion);
    const double lesser = std::min(on_left, on_right) - valley.fee;
    // The fuller side adds a little, as it confirms how empty the valley is.
    best = std::max(best, lesser + 0.34 * std::min(lesser, std::abs(on_left - on_right)));
  }
  return best;
}

}  // namespace inkspread::density
