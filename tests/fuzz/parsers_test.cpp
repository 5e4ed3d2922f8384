#include <dcmtk/dcmdata/dcuid.h>

#include <numeric>

#include "app/job/calibration_file.hpp"
#include "io/hdf5/file.hpp"
#include "io/output.hpp"
#include "io/shift_file.hpp"
#include "recon/core/parallel.hpp"
#include "tests/fuzz/search.hpp"
#include "tests/io/camera.hpp"

namespace photopeak::test {
namespace {

using io::hdf5::Shape;

Job job_for(const std::string& scan, Job job = {}) {
  job.scans = {scan};
  return job;
}

/// Water around the axis of `sample_scan`.
Image water() {
  Image mu = Image::zeros(Grid::centred({6, 7, 5}, {6, 5, 4}, sample_scan().centre_mm));
  mu.values.assign(mu.values.size(), 0.15F);
  return mu;
}

Scan small_scan() {
  Scan scan = sample_scan();
  scan.mu_per_cm = water();
  for (View& view : scan.views) view.angle_deg = 10 + 180 * view.head - 45 * view.stop;
  scan.acquisition.frame_of_reference.clear();
  return scan;
}

MeasuredResponse small_stack() {
  return {{50, 300}, 3, 3, 4, 4, {0, 1, 0, 1, 9, 1, 0, 1, 0, 1, 2, 1, 2, 4, 2, 1, 2, 1}};
}

/// first, first + step, and so on, starting again after `period` values.
void put_ramp(io::hdf5::Writer& file, const std::string& item, const Shape& shape, double first, double step,
              int period = 1000) {
  std::vector<double> values(std::accumulate(shape.begin(), shape.end(), 1L, std::multiplies()));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = first + step * static_cast<double>(i % period);
  file.dataset(item, values.data(), shape);
}

class Fuzz : public testing::Test {
 protected:
  Fuzz() {
    io::write_scan(folder / "scan.h5", small_scan());
    write_calibration(folder / "camera.toml", {.cps_per_mbq = 90,
                                               .nuclide = "Tc-99m",
                                               .window = {"", {{126, 154}}},
                                               .collimator = "LEHR",
                                               .scatter = ScatterChoice::windows});
  }

  /// A scan, and a CT series around its axis, whose files are returned.
  [[nodiscard]] std::vector<std::string> save_spect_ct() const {
    const Camera camera;
    camera.save(folder / "study/nm.dcm");
    std::vector<std::string> names;
    for (int z = 0; z < 4; ++z) {
      names.push_back(fmt::format("study/ct{}.dcm", z));
      std::vector<std::uint16_t> water_pixels(30, 1024);
      water_pixels.front() = 0;  // A CT without air is refused.
      save_ct_slice(folder / names.back(), 6, water_pixels, {45, 40}, {-93, -102, 30.0 + 40 * z},
                    [](const Builder& out) {
                      out.put(DCM_ImageType, "ORIGINAL\\PRIMARY\\AXIAL");
                      out.put(DCM_StudyInstanceUID, "1.2.3.20240229.1");
                      out.put(DCM_SliceThickness, "40");
                    });
    }
    return names;
  }

  /// A forked process has no threads but one.
  std::shared_ptr<void> one_thread = limit_threads(1);
  ScratchFolder folder;
};

TEST_F(Fuzz, Interfile) {
  io::write_scan(folder / "own.hs", small_scan());
  io::write_image(folder / "mu.hv", water(), {.units = "1/cm"});
  const std::string counts = bytes_of(folder / "own.s");
  constexpr std::size_t head_bytes = 4 * 3 * 5 * sizeof(float);
  io::write_text(folder / "medcon.s", counts.substr(0, 2 * head_bytes));
  io::write_text(folder / "simind.s", counts.substr(0, head_bytes));
  const std::string common =
      "imagedata byte order := LITTLEENDIAN\nnumber format := float\n"
      "number of bytes per pixel := 4\ndata offset in bytes := 0\nmatrix size [1] := 5\nmatrix size [2] := "
      "3\n"
      "scaling factor (mm/pixel) [1] := 4\nscaling factor (mm/pixel) [2] := 5\nnumber of projections := 4\n"
      "extent of rotation := 180\ndirection of rotation := CW\nstart angle := 30\nX_offset := 0\n"
      "time per projection (sec) := 20\nimage scaling factor [1] := 2\nisotope name := Tc-99m\n";
  io::write_text(
      folder / "medcon.hs",
      "!INTERFILE :=\nconversion program := (X)MedCon\nname of data file := medcon.s\ndata starting block := "
      "0\n" +
          common +
          "number of detector heads := 2\ntotal number of images := 8\nradii := {150,160,170,180}\n");
  io::write_text(
      folder / "simind.hs",
      "!INTERFILE :=\noriginating system := simind\nprogram version := V7.0\nname of data file := "
      "simind.s\n" +
          common +
          ";# Collimator hole diameter := 0.15\n;# Collimator thickness := 3.5\n"
          ";# Radius := 15\n;energy window lower level := 126\n;energy window upper level := 154\n");
  search(folder.path(),
         {{{"own.hs"}, job_for("own.hs")},
          {{"medcon.hs"}, job_for("medcon.hs")},
          {{"simind.hs"}, job_for("simind.hs")},
          {{"mu.hv"}, Job{{.scans = {"scan.h5"}, .mu = "mu.hv"}}}},
         mutate_text);
}

TEST_F(Fuzz, Hdf5Scan) {
  search(folder.path(),
         {{{"scan.h5"}, job_for("scan.h5")},
          {{"scan.h5"}, job_for("scan.h5", {.units = {.unit = Unit::suv}, .calibration = "camera.toml"})}},
         mutate_hdf5);
}

TEST_F(Fuzz, Hdf5ResponseAndResult) {
  Scan scan = small_scan();
  scan.response = small_stack();
  io::write_scan(folder / "measured.h5", scan);
  io::hdf5::Writer stack(folder / "stack.h5");
  stack.dataset("response/kernels", small_stack().kernels.data(), {2, 3, 3});
  put_ramp(stack, "response/distances_mm", {2}, 50, 250);
  put_ramp(stack, "response/pixel_mm", {2}, 4, 1);
  stack.close();
  io::write_image(folder / "mu.h5", water(), {.units = "1/cm", .job = "version = 1", .history = {{}, {}}});
  search(folder.path(),
         {{{"measured.h5"}, job_for("measured.h5")},
          {{"stack.h5"}, Job{{.scans = {"scan.h5"}, .psf_stack = "stack.h5"}}},
          {{"mu.h5"}, Job{{.scans = {"scan.h5"}, .mu = "mu.h5"}}}},
         mutate_hdf5);
}

TEST_F(Fuzz, Hdf5System) {
  io::hdf5::Writer tables(folder / "tables.h5");
  put_ramp(tables, "counts", {4, 9}, 1, 1);
  put_ramp(tables, "scatter", {4, 9}, 0, 0.1);
  put_ramp(tables, "system/voxel_mm", {3}, 2, 1);
  for (const int side : {1, 2}) {
    put_ramp(tables, fmt::format("system/bin{}", side), {5, 6, 4}, side - 1, 1, 7);
    put_ramp(tables, fmt::format("system/weight{}", side), {5, 6, 4}, 0, 0.1, 11);
  }
  tables.close();
  io::hdf5::Writer matrix(folder / "matrix.h5");
  put_ramp(matrix, "counts", {4, 3, 2}, 1, 1);
  put_ramp(matrix, "angles_deg", {4}, 0, 45);
  put_ramp(matrix, "centre_mm", {3}, 1, 1);
  put_ramp(matrix, "system/image_shape", {2}, 3, 1);
  put_ramp(matrix, "system/indptr", {13}, 0, 3);
  put_ramp(matrix, "system/indices", {36}, 0, 1, 11);
  put_ramp(matrix, "system/data", {36}, 0.5, 0.1);
  matrix.close();
  search(folder.path(), {{{"tables.h5"}, job_for("tables.h5")}, {{"matrix.h5"}, job_for("matrix.h5")}},
         mutate_hdf5);
}

TEST_F(Fuzz, Transmission) {
  io::hdf5::Writer exchange(folder / "exchange.h5");
  put_ramp(exchange, "exchange/data", {6, 2, 8}, 100, 50, 13);
  put_ramp(exchange, "exchange/data_white", {2, 2, 8}, 1000, 1);
  put_ramp(exchange, "exchange/data_dark", {1, 2, 8}, 10, 1);
  put_ramp(exchange, "exchange/theta", {6}, 0, 30);
  exchange.close();
  io::hdf5::Writer nexus(folder / "nexus.h5");
  put_ramp(nexus, "entry/instrument/detector/data", {9, 2, 8}, 1000, -5);
  nexus.dataset("entry/instrument/detector/image_key", std::array{1, 0, 0, 0, 0, 0, 0, 0, 2}.data(), {9});
  put_ramp(nexus, "entry/sample/rotation_angle", {9}, 0, 25);
  nexus.close();
  search(folder.path(), {{{"exchange.h5"}, job_for("exchange.h5")}, {{"nexus.h5"}, job_for("nexus.h5")}},
         mutate_hdf5);
}

TEST_F(Fuzz, DicomProjections) {
  Camera{.windows = 2}.save(folder / "ge.dcm");
  Camera{.siemens = true, .heads = {{}, {.lead_deg = 180}}, .gates = 2}.save(folder / "siemens.dcm");
  search(folder.path(), {{{"ge.dcm"}, job_for("ge.dcm")}, {{"siemens.dcm"}, job_for("siemens.dcm")}},
         mutate_dicom);
}

TEST_F(Fuzz, DicomCt) {
  search(folder.path(), {{save_spect_ct(), job_for("study")}}, mutate_dicom);
}

TEST_F(Fuzz, DicomImage) {
  io::write_image(folder / "mu.dcm", water(), {.units = "1/cm"});
  search(folder.path(), {{{"mu.dcm"}, Job{{.scans = {"scan.h5"}, .mu = "mu.dcm"}}}}, mutate_dicom);
}

TEST_F(Fuzz, DicomStructureSet) {
  save_dicom(folder / "rs.dcm", 1, 1, {0}, [](const Builder& out) {
    for (const DcmTagKey& tag : {DCM_Rows, DCM_Columns, DCM_SamplesPerPixel, DCM_PhotometricInterpretation,
                                 DCM_BitsAllocated, DCM_BitsStored, DCM_HighBit, DCM_PixelRepresentation})
      remove(out, tag);
    out.put(DCM_SOPClassUID, UID_RTStructureSetStorage);
    out.put(DCM_SpecificCharacterSet, "ISO_IR 100");
    out.put(DCM_Modality, "RTSTRUCT");
    const Builder structure = out.add(DCM_StructureSetROISequence);
    structure.put(DCM_ROINumber, "1");
    structure.put(DCM_ROIName, "Kidney");
    const Builder drawing = out.add(DCM_ROIContourSequence);
    drawing.put(DCM_ReferencedROINumber, "1");
    for (const double z : {297, 299, 301, 303}) {
      const Builder contour = drawing.add(DCM_ContourSequence);
      contour.put(DCM_ContourGeometricType, "CLOSED_PLANAR");
      contour.put(DCM_ContourData, {-4, -145, z, 6, -144, z, 5, -135, z, -3, -137, z});
    }
  });
  search(folder.path(), {{{"rs.dcm"}, job_for("scan.h5", {.regions = {.file = "rs.dcm"}})}}, mutate_dicom);
}

TEST_F(Fuzz, JobFile) {
  const std::vector<std::string> jobs{
      "version = 1\nsubsets = 2\nwindow = [140.5]\nradius = 200\nview-seconds = 10\npsf = [1.5, 0.02, 1]\n"
      "filter = \"gaussian:8\"\ngates = \"all\"\nmemory = 1\nsphere = [1, -140, 300, 9]\n",
      "algorithm = \"bsrem\"\nprior = \"rdp\"\nbeta = 0.3\ngamma = 2\nguide = \"ct\"\nneighbours = 9\n"
      "collimator = \"1.5,35,3.8\"\nfilter = \"butterworth:0.5,5\"\nscatter-sigma = 10\nwindow-number = 1\n",
      "algorithm = \"fbp\"\nfbp-window = \"butterworth\"\ncutoff = 0.5\norder = 5\nunits = \"suv\"\n"
      "calibration = \"camera.toml\"\ndose = 500\nweight = 70\nhours-after-injection = [3]\nnuclide = "
      "\"Tc-99m\"\n",
      "algorithm = \"osl\"\nprior = \"logcosh\"\nbeta = 0.1\ndelta = 0.2\npick-scan = [1]\nmu = \"auto\"\n"
      "calibration = \"camera.toml\"\ndecay-to = \"injection\"\nhours-after-injection = 3\n"};
  std::vector<Seed> seeds;
  for (const std::string& text : jobs) {
    const std::string name = fmt::format("job{}.toml", seeds.size());
    io::write_text(folder / name, text);
    seeds.push_back({{name}, job_for("scan.h5"), name});
  }
  search(folder.path(), seeds, mutate_text);
}

TEST_F(Fuzz, CalibrationFile) {
  search(folder.path(), {{{"camera.toml"}, job_for("scan.h5", {.calibration = "camera.toml"})}}, mutate_text);
}

TEST_F(Fuzz, ShiftFile) {
  Shifts shifts(small_scan().views.size());
  shifts.back() = {1.5, -2};
  io::write_text(folder / "shifts.csv", io::shift_table(shifts, std::array{small_scan()}));
  search(folder.path(), {{{"shifts.csv"}, job_for("scan.h5", {.motion = "shifts.csv"})}}, mutate_text);
}

}  // namespace
}  // namespace photopeak::test
