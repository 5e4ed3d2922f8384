#include "gui/model/measures.hpp"

#include <algorithm>
#include <cmath>

#include "app/report/region_tables.hpp"
#include "recon/algorithms/regions/error_bars.hpp"

namespace photopeak::gui {
namespace {

std::span<const float> frame_of(const Image& image, int gate) {
  return std::span(image.values).subspan(gate % image.frames * image.grid.voxels(), image.grid.voxels());
}

/// The curve up to the latest image, and its slope where it reaches `iteration`.
Curve curve_of(const Region& region, const Run& run, std::optional<int> iteration) {
  Curve curve{.name = region.name};
  const Grid& grid = run.image->grid;
  for (const auto& [kept, image] : run.timeline.images())
    curve.means[kept] = mean_of(region, grid, image->values);
  if (run.iterations() > 0) curve.means[run.iterations()] = mean_of(region, grid, frame_of(*run.image, 0));
  const auto after = curve.means.find(iteration.value_or(0));
  if (after == curve.means.end() || after == curve.means.begin()) return curve;
  const auto before = std::prev(after);
  if (const auto change = change_percent(before->second, after->second))
    curve.change_percent = *change / (after->first - before->first);
  return curve;
}

std::vector<render::Point> profile_along(const Line& line, const Image& image, int gate) {
  const double voxels = line.length_mm() / std::ranges::min(image.grid.spacing_mm);
  const int steps = static_cast<int>(std::clamp(2 * voxels, 1.0, 1000.0));
  const Vec3 step_mm = moved({}, 1.0 / steps, moved(line.to_mm, -1, line.from_mm));
  const Raster<float> values =
      render::extract(image, {steps + 1, 1, line.from_mm, step_mm}, gate % image.frames);
  std::vector<render::Point> profile;
  for (int i = 0; i <= steps; ++i) profile.push_back({line.length_mm() * i / steps, values.values[i]});
  return profile;
}

}  // namespace

std::vector<std::string> Readings::cells(int region) const {
  using S = RegionStatistics;
  std::vector<std::string> texts{fmt::format("{:.4g}", statistics[region].volume_ml)};
  for (const auto figure : {&S::mean, &S::maximum, &S::peak, &S::total}) {
    const auto number = [](double value, int digits) {
      return std::abs(value) < std::pow(10, digits) ? fmt::format("{:.{}g}", value, digits)
                                                    : fmt::format("{:.0f}", value);
    };
    const double factor = figure == &S::total ? total_to_mbq.value_or(1) : 1;
    texts.push_back(statistics[region].volume_ml > 0 ? number(factor * statistics[region].*figure, 4) : "");
    if (texts.back().empty()) continue;
    if (!errors.empty()) texts.back() += " ± " + number(factor * errors[region].*figure, 2);
    if (figure == &S::total && total_to_mbq) texts.back() += " MBq";
  }
  const std::optional<double>& change = curves[region].change_percent;
  texts.push_back(change ? fmt::format("{:+.2f}%", *change) : "");
  texts.push_back(fmt::format("{:.0f}%", 100 * regions.members[region].measured_share));
  return texts;
}

Measures::Measures(UiQueue& ui_queue, Session& session, Display& display) : worker_(ui_queue) {
  session.opened.connect([this] {
    shapes_.clear();
    named_ = 0;
    set_line({});
  });
  display.changed.connect([&, this] {
    const SharedRun& reference = session.reference();
    const int gate = display.look().gate;
    const std::array sources{
        Source{session.run(), display.iteration(), gate, session.subject()},
        Source{reference, reference ? reference->iterations() : 0, gate, session.subject()}};
    if (sources == sources_) return;
    sources_ = sources;
    update();
  });
}

int Measures::add(const Sphere& sphere, std::optional<double> threshold) {
  shapes_.push_back({fmt::format("{} {}", threshold ? "Threshold" : "Sphere", ++named_), sphere, threshold});
  update();
  return static_cast<int>(shapes_.size()) - 1;
}

void Measures::reshape(int number, const Sphere& sphere, std::optional<double> threshold) {
  if (number >= std::ssize(shapes_)) return;
  shapes_[number].sphere = sphere;
  shapes_[number].threshold = threshold;
  update();
}

void Measures::remove(int number) {
  shapes_.erase(shapes_.begin() + number);
  update();
}

void Measures::set_line(std::optional<Line> line) {
  line_ = line;
  update();
}

Readings Measures::read(const Source& source, const std::vector<Shape>& shapes,
                        const std::optional<Line>& line) {
  if (!source.run) return {};
  const Run& run = *source.run;
  const SharedImage shown = run.image_at(source.iteration);
  const Grid& grid = shown->grid;
  const std::span<const float> values = frame_of(*shown, source.gate);
  const bool first_gate = source.gate % run.image->frames == 0;
  Readings readings{.regions = {grid}, .total_to_mbq = mbq_per_voxel_value(run.units, grid)};
  std::vector<Region>& regions = readings.regions.members;
  for (const Shape& shape : shapes) regions.push_back(sphere_region(grid, shape.sphere, shape.name));
  if (source.subject && source.subject->regions.grid == grid)
    std::ranges::copy(source.subject->regions.members, std::back_inserter(regions));
  readings.regions.keep_to_slices(run.measured_slices);
  // Curves come before thresholds. A threshold picks the voxels that one image's noise has lifted, and their
  // mean would climb towards that image whether or not the activity had settled.
  for (const Region& region : regions)
    readings.curves.push_back(
        curve_of(region, run, first_gate ? std::optional(source.iteration) : std::nullopt));
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (!shapes[i].threshold) continue;
    regions[i] =
        part_above(regions[i], grid, values, *shapes[i].threshold * maximum_of(regions[i], grid, values));
    readings.curves[i].name += "'s sphere";
  }
  if (line) readings.profile = profile_along(*line, *shown, source.gate);
  readings.statistics = measure(readings.regions, values);
  if (run.replicates.empty() || shown != run.image || !first_gate) return readings;

  ErrorBars bars(readings.regions, values);
  for (const SharedImage& replicate : run.replicates) bars.add(replicate->values);
  readings.errors = bars.deviations();
  readings.replicates = static_cast<int>(run.replicates.size());
  for (std::size_t i = 0; i < readings.errors.size(); ++i) {
    if (i >= shapes.size() || !shapes[i].threshold) readings.curves[i].error = readings.errors[i].mean;
  }
  return readings;
}

void Measures::update() {
  const SharedSubject& subject = sources_[0].subject;
  if (shapes_.empty() && !line_ && (!subject || subject->regions.members.empty())) {
    worker_.cancel();
    readings_ = {};
    return changed();
  }
  worker_.submit_instead([this, sources = sources_, shapes = shapes_, line = line_](const Task& task) {
    task.reply([this, made = std::array{read(sources[0], shapes, line), read(sources[1], shapes, line)}] {
      readings_ = made;
      changed();
    });
  });
  changed();
}

std::vector<render::Point> outline(const Region& region, const Grid& grid, const Viewport& viewport) {
  const render::PlaneGeometry& slice = viewport.slice();
  const Vec3 first = grid.voxel_at(slice.origin_mm);
  const Vec3 right = in_voxels(grid, slice.right_mm);
  const Vec3 down = in_voxels(grid, slice.down_mm);
  const Vec3 normal = cross(right, down);
  // With a border, so that every voxel has four neighbours.
  auto inside = Bytes::filled(slice.width + 2, slice.height + 2);
  for (const Region::Run& run : region.runs) {
    for (int x = run.x; x < run.x + run.length && run.share >= 0.5F; ++x) {
      const Vec3 offset = moved({1.0 * x, 1.0 * run.y, 1.0 * run.z}, -1, first);
      if (std::abs(dot(offset, normal)) < 0.5)
        inside.at(1 + std::lround(dot(offset, right)), 1 + std::lround(dot(offset, down))) = 1;
    }
  }
  std::vector<render::Point> ends;
  const auto corner = [&](int x, int y) { return viewport.on_screen(slice.position_mm(x - 0.5, y - 0.5)); };
  for (int y = 0; y <= slice.height; ++y) {
    for (int x = 0; x <= slice.width; ++x) {
      if (inside.at(x + 1, y + 1) != inside.at(x, y + 1))
        ends.insert(ends.end(), {corner(x, y), corner(x, y + 1)});
      if (inside.at(x + 1, y + 1) != inside.at(x + 1, y))
        ends.insert(ends.end(), {corner(x, y), corner(x + 1, y)});
    }
  }
  return ends;
}

}  // namespace photopeak::gui
