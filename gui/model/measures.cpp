#include "gui/model/measures.hpp"

#include <algorithm>
#include <cmath>

#include "app/job/shape_text.hpp"
#include "app/report/region_tables.hpp"
#include "gui/model/figures.hpp"
#include "recon/algorithms/regions/error_bars.hpp"
#include "recon/core/words.hpp"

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

/// The run lists the drawn regions last, and the readings list them first.
CorrectedTotals corrected_in(const Run& run, int gate, const std::vector<Shape>& shapes,
                             std::size_t regions) {
  if (run.result == nullptr || !run.result->regions || run.result->regions->result.corrected.empty())
    return {};
  CorrectedTotals totals = run.result->regions->result.corrected[gate % run.image->frames];
  if (totals.size() != regions || parse_shapes(run.finished->job().regions.shapes) != shapes) return {};
  std::ranges::rotate(totals, totals.end() - std::ssize(shapes));
  return totals;
}

}  // namespace

Shape ball(const Vec3& centre_mm, double diameter_mm, Shape::Kind kind, double share) {
  return {"", centre_mm, {diameter_mm, diameter_mm, diameter_mm}, kind, share};
}

std::vector<std::string> Readings::cells(int region) const {
  using S = RegionStatistics;
  const auto with_error = [](double factor, double value, std::optional<double> error) {
    return figure(factor * value) + (error ? " ± " + figure(factor * *error, 2) : "");
  };
  const std::optional<double> to_mbq = mbq_per_voxel_value(units, regions.grid);
  const std::string total_units = to_mbq ? " MBq" : "";
  const double to_total = to_mbq.value_or(units == "SUV" ? regions.grid.voxel_ml() : 1);

  std::vector<std::string> texts{figure(statistics[region].volume_ml)};
  for (const auto member : {&S::mean, &S::maximum, &S::peak, &S::total}) {
    const bool is_total = member == &S::total;
    const std::string text =
        with_error(is_total ? to_total : ShownUnits(units).factor, statistics[region].*member,
                   errors.empty() ? std::nullopt : std::optional(errors[region].*member));
    texts.push_back(statistics[region].volume_ml > 0 ? text + (is_total ? total_units : "") : "");
  }
  const std::optional<double>& change = curves[region].change_percent;
  texts.push_back(change ? fmt::format("{:+.2f}%", *change) : "");
  texts.push_back(fmt::format("{:.0f}%", 100 * regions.members[region].measured_share));
  const std::optional<CorrectedTotal> total = corrected.empty() ? std::nullopt : corrected[region];
  texts.push_back(total ? with_error(to_total, total->total, total->deviation) + total_units : "");
  return texts;
}

Table Readings::table() const {
  RegionFigures found{.frames = {statistics}};
  if (!errors.empty()) found.deviations = {errors};
  if (!corrected.empty()) found.corrected = {corrected};
  return region_table(regions, units, found);
}

Measures::Measures(UiQueue& ui_queue, Session& session, Display& display)
    : session_(session), worker_(ui_queue) {
  session.opened.connect([this] { set_line({}); });
  display.changed.connect([&, this] {
    const SharedRun& reference = session.reference();
    const int gate = display.look().gate;
    const std::array sources{
        Source{session.run(), display.iteration(), gate, session.subject()},
        Source{reference, reference ? reference->iterations() : 0, gate, session.subject()}};
    std::vector<Shape> shapes = parse_shapes(session.job().regions.shapes);
    if (sources == sources_ && shapes == shapes_) return;
    sources_ = sources;
    shapes_ = std::move(shapes);
    update();
  });
}

int Measures::add(Shape shape) {
  constexpr std::array kinds{"Region", "Threshold", "Grown"};
  for (std::size_t number = shapes_.size() + 1; shape.name.empty(); ++number) {
    const std::string name = fmt::format("{} {}", kinds.at(static_cast<std::size_t>(shape.kind)), number);
    if (std::ranges::count(shapes_, name, &Shape::name) == 0) shape.name = name;
  }
  Job job = session_.job();
  job.regions.shapes.push_back(to_text(shape));
  session_.set_job(std::move(job));
  return static_cast<int>(shapes_.size()) - 1;
}

void Measures::reshape(int number, const Shape& shape) {
  if (number >= std::ssize(shapes_)) return;
  Job job = session_.job();
  job.regions.shapes[number] = to_text(shape);
  session_.set_job(std::move(job));
}

void Measures::remove(int number) {
  Job job = session_.job();
  job.regions.shapes.erase(job.regions.shapes.begin() + number);
  session_.set_job(std::move(job));
}

std::optional<int> Measures::shape_at(const Vec3& point_mm) const {
  std::optional<int> smallest;
  const auto size_of = [&](int number) { return distance_mm(shapes_[number].diameters_mm); };
  for (int number = 0; number < std::ssize(shapes_); ++number) {
    Vec3 offset = moved(point_mm, -1, shapes_[number].centre_mm);
    for (int i = 0; i < 3; ++i) offset[i] /= shapes_[number].diameters_mm[i] / 2;
    if (dot(offset, offset) <= 1 && (!smallest || size_of(number) < size_of(*smallest))) smallest = number;
  }
  return smallest;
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
  Readings readings{.regions = {grid}, .units = run.units};
  std::vector<Region>& regions = readings.regions.members;
  for (const Shape& shape : shapes) regions.push_back(ellipsoid_region(grid, shape));
  if (source.subject && source.subject->regions.grid == grid)
    std::ranges::copy(source.subject->regions.members, std::back_inserter(regions));
  readings.regions.keep_to_slices(run.measured_slices);
  // Curves come before thresholds. A threshold picks the voxels that one image's noise has lifted, and their
  // mean would climb towards that image whether or not the activity had settled.
  for (const Region& region : regions)
    readings.curves.push_back(
        curve_of(region, run, first_gate ? std::optional(source.iteration) : std::nullopt));
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (!shapes[i].is_picked()) continue;
    regions[i] = picked_part(regions[i], shapes[i], grid, values);
    readings.curves[i].name += "'s bounds";
  }
  if (line) readings.profile = profile_along(*line, *shown, source.gate);
  readings.statistics = measure(readings.regions, values);
  if (shown == run.image) readings.corrected = corrected_in(run, source.gate, shapes, regions.size());
  if (run.replicates.empty() || shown != run.image || !first_gate) return readings;

  ErrorBars bars(readings.regions, values);
  for (const SharedImage& replicate : run.replicates) bars.add(replicate->values);
  readings.errors = bars.deviations();
  readings.replicates = static_cast<int>(run.replicates.size());
  for (std::size_t i = 0; i < readings.errors.size(); ++i) {
    if (i >= shapes.size() || !shapes[i].is_picked()) readings.curves[i].error = readings.errors[i].mean;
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
