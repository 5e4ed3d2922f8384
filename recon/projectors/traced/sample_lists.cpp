#include "recon/projectors/traced/sample_lists.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "recon/core/parallel.hpp"

namespace photopeak::traced {

/// Both lists are made by a counting sort, which keeps the order of equals.
class SampleLists::Sorter {
 public:
  Sorter(Backend& backend, const Batch& batch, std::span<const TracedView> views)
      : backend_(backend), batch_(batch), views_(views) {
    for (const TracedView& view : views) {
      first_sample_.push_back(first_sample_.back() + static_cast<int>(view.shadows.size()));
      first_table_.push_back(first_table_.back() + static_cast<int>(view.table_values / 4));
    }
    samples_ = std::make_unique_for_overwrite<Sample[]>(count());
    stretches_ = std::make_unique_for_overwrite<Stretch[]>(batch.level ? 0 : count());
  }

  [[nodiscard]] std::size_t table_values() const { return std::size_t{4} * first_table_.back(); }

  [[nodiscard]] std::vector<Ray> rays() const {
    std::vector<Ray> used;
    for (int slot = 0; slot < batch_.views; ++slot) {
      for (const Ray& ray : views_[slot].rays) {
        if (ray.steps > 0) used.emplace_back(ray).table += first_table_[slot];
      }
    }
    return used;
  }

  List by_bin() {
    std::vector<int> starts(batch_.views * batch_.bins + 1, first_sample_.back());
    parallel_for(batch_.views, [&](int slot) {
      const auto key = [&](const Shadow& shadow) {
        return shadow.bin * batch_.knots + static_cast<int>(shadow.knot);
      };
      std::vector<int> next(std::size_t{1} * batch_.bins * batch_.knots);
      for (const Shadow& shadow : views_[slot].shadows) ++next[key(shadow)];
      std::exclusive_scan(next.begin(), next.end(), next.begin(), first_sample_[slot]);
      for (int bin = 0; bin < batch_.bins; ++bin)
        starts[slot * batch_.bins + bin] = next[std::size_t{1} * bin * batch_.knots];
      for (const Shadow& shadow : views_[slot].shadows) {
        const Stretch& rows = shadow.rows;
        const float slices_per_row = 1 / rows.step;
        put(next[key(shadow)]++, slot, shadow, batch_.image.line(shadow.y, shadow.x), std::abs(rows.step),
            {-rows.first * slices_per_row, slices_per_row, rows.first_row, rows.end_row});
      }
    });
    return upload(starts);
  }

  List by_line() {
    const int width = batch_.image.width;
    const auto for_each_shadow = [&](int y, const auto& visit) {
      for (int slot = 0; slot < batch_.views; ++slot) {
        for (const Shadow& shadow : std::ranges::equal_range(views_[slot].shadows, y, {}, &Shadow::y))
          visit(slot, shadow, y * width + shadow.x);
      }
    };
    std::vector<int> starts(batch_.image.planes * width + 1);
    parallel_for(batch_.image.planes,
                 [&](int y) { for_each_shadow(y, [&](int, const Shadow&, int line) { ++starts[line]; }); });
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    std::vector<int> next = starts;
    parallel_for(batch_.image.planes, [&](int y) {
      for_each_shadow(y, [&](int slot, const Shadow& shadow, int line) {
        put(next[line]++, slot, shadow, batch_.layer_line(slot, shadow.bin), 1, shadow.rows);
      });
    });
    return upload(starts);
  }

 private:
  [[nodiscard]] std::size_t count() const { return first_sample_.back(); }

  /// The kernels measure overlaps in units of `unit_rows`, and the weight makes them shares of a shadow.
  void put(int index, int slot, const Shadow& shadow, int line, float unit_rows, const Stretch& stretch) {
    const Ray& ray = views_[slot].rays[shadow.ray];
    const float share = batch_.level ? 1 : unit_rows / greater(std::abs(shadow.rows.step), batch_.least_rows);
    samples_[index] = {line, first_table_[slot] + static_cast<int>(ray.table_index(shadow.step, 0) / 4),
                       shadow.weight * share, shadow.knot};
    if (!batch_.level) stretches_[index] = stretch;
  }

  List upload(const std::vector<int>& starts) {
    return {backend_.upload(starts), backend_.upload<Sample>({samples_.get(), count()}),
            backend_.upload<Stretch>({stretches_.get(), batch_.level ? 0 : count()})};
  }

  Backend& backend_;
  const Batch& batch_;
  std::span<const TracedView> views_;
  std::vector<int> first_sample_{0};
  std::vector<int> first_table_{0};
  // Vectors would first be cleared, by one thread.
  std::unique_ptr<Sample[]> samples_;     // NOLINT(modernize-avoid-c-arrays)
  std::unique_ptr<Stretch[]> stretches_;  // NOLINT(modernize-avoid-c-arrays)
};

SampleLists::SampleLists(Backend& backend, const Tracer& tracer, std::span<const TracedView> views,
                         float* layers)
    : batch_{.views = static_cast<int>(views.size()),
             .image = tracer.sampled_image(),
             .medium = tracer.image(),
             .bins = tracer.layers().bins,
             .depth = tracer.layers().depth,
             .knots = tracer.layers().knots.count(),
             .level = tracer.layers().level,
             .least_rows = static_cast<float>(tracer.layers().least_rows),
             .layers = layers} {
  for (const TracedView& view : views) batch_.most_step = std::max(batch_.most_step, view.most_step);
  Sorter sorter(backend, batch_, views);
  by_bin_ = sorter.by_bin();
  by_line_ = sorter.by_line();
  rays_ = backend.upload(sorter.rays());
  tables_ = backend.uninitialised<Half>(sorter.table_values());

  batch_.rays = rays_.data();
  batch_.ray_count = static_cast<int>(rays_.size());
  batch_.by_bin = {by_bin_.starts.data(), by_bin_.samples.data(), by_bin_.stretches.data()};
  batch_.by_line = {by_line_.starts.data(), by_line_.samples.data(), by_line_.stretches.data()};
  batch_.tables = tables_.data();
}

std::size_t SampleLists::bytes(const Tracer& tracer, const TracedView& view) {
  const std::size_t each = sizeof(Sample) + (tracer.layers().level ? 0 : sizeof(Stretch));
  return 2 * each * view.shadows.size() + view.rays.size() * (sizeof(Ray) + sizeof(int)) +
         view.table_values * sizeof(Half);
}

std::size_t SampleLists::fixed_bytes(const Tracer& tracer) {
  return tracer.image().lines() * sizeof(int);
}

}  // namespace photopeak::traced
