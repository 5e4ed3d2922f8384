#include "io/hdf5/file.hpp"
#include "io/hdf5/native_type.hpp"
#include "recon/core/error.hpp"
#include "recon/core/sequences.hpp"

namespace photopeak::io::hdf5 {
namespace {

void check(hid_t status) {
  if (status < 0) throw Error("cannot be written: the disk is full or failing");
}

Handle space_for(const Shape& shape) {
  const std::vector<hsize_t> sides(shape.begin(), shape.end());
  return Handle(shape.empty() ? H5Screate(H5S_SCALAR)
                              : H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr));
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

/// Creation properties that keep the clock out of the file.
Handle timeless(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  H5Pset_obj_track_times(properties, false);
  return properties;
}

}  // namespace

Writer::Writer(const std::filesystem::path& path) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  file_ = Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE), access));
  check(file_);
}

void Writer::write(const std::string& item, std::int64_t type, const void* values, const Shape& shape) {
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  Handle dataset(H5Dcreate2(file_, item.c_str(), type, space_for(shape), links, timeless(H5P_DATASET_CREATE),
                            H5P_DEFAULT));
  check(dataset);
  if (values != nullptr) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  check(H5Dclose(dataset.release()));  // Small datasets are written only now.
}

template <class T>
void Writer::dataset(const std::string& item, const T* values, const Shape& shape) {
  write(item, native_type<T>(), values, shape);
}

template void Writer::dataset(const std::string&, const float*, const Shape&);
template void Writer::dataset(const std::string&, const double*, const Shape&);
template void Writer::dataset(const std::string&, const std::int16_t*, const Shape&);
template void Writer::dataset(const std::string&, const std::int64_t*, const Shape&);
template void Writer::dataset(const std::string&, const int*, const Shape&);
template void Writer::dataset(const std::string&, const std::uint8_t*, const Shape&);

void Writer::texts(const std::string& item, const std::vector<std::string>& texts) {
  const auto pointers = mapped(texts, [](const std::string& one) { return one.c_str(); });
  write(item, text_type(), static_cast<const void*>(pointers.data()), {std::ssize(texts)});
}

void Writer::text(const std::string& item, const std::string& text) {
  const char* pointer = text.c_str();
  write(item, text_type(), static_cast<const void*>(&pointer), {});
}

void Writer::attribute(const std::string& object, const std::string& name, const double* values,
                       const Shape& shape) {
  const Handle attribute(H5Acreate_by_name(file_, object.c_str(), name.c_str(), H5T_NATIVE_DOUBLE,
                                           space_for(shape), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  check(attribute);
  check(H5Awrite(attribute, H5T_NATIVE_DOUBLE, values));
}

void Writer::close() {
  check(H5Fclose(file_.release()));
}

}  // namespace photopeak::io::hdf5
