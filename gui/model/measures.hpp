#pragma once

#include <map>

#include "app/report/table.hpp"
#include "gui/model/viewport.hpp"
#include "recon/algorithms/regions/shape.hpp"
#include "recon/algorithms/regions/statistics.hpp"
#include "recon/core/vec3.hpp"

namespace photopeak::gui {

Shape ball(const Vec3& centre_mm, double diameter_mm, Shape::Kind kind = {}, double share = Shape().share);

struct Line {
  Vec3 from_mm{};
  Vec3 to_mm{};

  [[nodiscard]] double length_mm() const { return distance_mm(from_mm, to_mm); }
};

/// How the mean of one set of voxels went, in the first gate.
struct Curve {
  std::string name;
  std::map<int, double> means;           ///< By iteration.
  std::optional<double> error;           ///< The standard deviation of the last.
  std::optional<double> change_percent;  ///< In an iteration, up to the one that is shown.
};

/// What the regions and the line give on one run. Each list has an entry for each region.
struct Readings {
  Regions regions;
  std::vector<RegionStatistics> statistics;  ///< Of the iteration and gate that are shown.
  std::vector<RegionStatistics> errors;      ///< Their standard deviations; empty without replicates.
  std::vector<Curve> curves;
  std::vector<render::Point> profile;  ///< Millimetres along the line, and the value.
  int replicates = 0;
  std::string units;
  CorrectedTotals corrected;  ///< For the partial volume; empty unless the run has corrected these regions.

  /// A region's volume, mean, maximum, peak and total, each with its error if it has one; then the change,
  /// the measured share and the corrected total.
  [[nodiscard]] std::vector<std::string> cells(int region) const;
  /// With the columns of `photopeak recon`.
  [[nodiscard]] Table table() const;
};

/// Regions and a line profile, measured off the UI thread on the run and on its reference. The shapes are
/// kept in the session's job.
class Measures {
 public:
  Measures(UiQueue& ui_queue, Session& session, Display& display);

  /// Names it if it has no name, and gives its number.
  int add(Shape shape);
  void reshape(int number, const Shape& shape);
  void remove(int number);
  void set_line(std::optional<Line> line);

  [[nodiscard]] const std::vector<Shape>& shapes() const { return shapes_; }
  /// The number of the smallest whose ellipsoid holds the point.
  [[nodiscard]] std::optional<int> shape_at(const Vec3& point_mm) const;
  [[nodiscard]] const std::optional<Line>& line() const { return line_; }
  /// They lag behind the shapes while `busy`.
  [[nodiscard]] const Readings& of_run() const { return readings_[0]; }
  [[nodiscard]] const Readings& of_reference() const { return readings_[1]; }
  [[nodiscard]] bool busy() const { return worker_.busy(); }

  Signal changed;

 private:
  struct Source {
    SharedRun run;
    int iteration = 0;
    int gate = 0;
    SharedSubject subject;  ///< For the regions that the job names, which follow the drawn ones.

    bool operator==(const Source&) const = default;
  };

  static Readings read(const Source& source, const std::vector<Shape>& shapes,
                       const std::optional<Line>& line);
  void update();

  Session& session_;
  std::vector<Shape> shapes_;
  std::optional<Line> line_;
  std::array<Source, 2> sources_;
  std::array<Readings, 2> readings_;
  Worker worker_;
};

/// The sides of voxels that bound a region in a viewport's slice, as pairs of points on the screen.
std::vector<render::Point> outline(const Region& region, const Grid& grid, const Viewport& viewport);

}  // namespace photopeak::gui
