#include <array>
#include <cstring>
#include <utility>

#include "io/hdf5/file.hpp"
#include "io/hdf5/native_type.hpp"
#include "io/support/pixels.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"

namespace photopeak::io::hdf5 {
namespace {

bool is_attribute(hid_t item) {
  return H5Iget_type(item) == H5I_ATTR;
}

Handle space_of(hid_t item) {
  return Handle(is_attribute(item) ? H5Aget_space(item) : H5Dget_space(item));
}

Handle type_of(hid_t item) {
  return Handle(is_attribute(item) ? H5Aget_type(item) : H5Dget_type(item));
}

Shape shape_of(hid_t item) {
  const Handle space = space_of(item);
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::array<hsize_t, H5S_MAX_RANK> sides{};
  const int rank = H5Sget_simple_extent_dims(space, sides.data(), nullptr);
  if (rank < 0) throw Error("is damaged");
  return {sides.begin(), sides.begin() + rank};
}

std::size_t checked_count(hid_t item, const std::string& name, std::size_t most) {
  double count = 1;
  for (const std::int64_t side : shape_of(item)) count *= static_cast<std::uint64_t>(side);
  if (count > most) throw Error("/{} holds {:.0f} values, where at most {} fit", name, count, most);
  return static_cast<std::size_t>(count);
}

void check_storage(hid_t dataset, const std::string& name) {
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
    throw Error("/{} keeps its values in other files, which are not read", name);
  }
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 64> filter{};
    const H5Z_filter_t id =
        H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, filter.size(), filter.data(), nullptr);
    if (H5Zfilter_avail(id) <= 0) {
      throw Error("/{} needs the HDF5 plugin for '{}'; install it, or compress with gzip", name,
                  printable(filter.data()));
    }
  }
}

void require_numbers(hid_t item, const std::string& name) {
  const H5T_class_t kind = H5Tget_class(type_of(item));
  if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
    throw Error("/{} must hold numbers", name);
}

void read_whole(hid_t item, const std::string& name, hid_t type, void* values) {
  const herr_t status = is_attribute(item) ? H5Aread(item, type, values)
                                           : H5Dread(item, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  if (status < 0) throw Error("/{} is damaged", name);
}

herr_t refuse_link(const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) {
  return -1;
}

herr_t collect_name(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

Handle& Handle::operator=(Handle&& other) noexcept {
  std::swap(id_, other.id_);
  return *this;
}

Handle::~Handle() {
  if (valid()) H5Idec_ref(id_);
}

std::int64_t Handle::release() {
  return std::exchange(id_, -1);
}

void prepare_library() {
  // The library's own clean-up at exit crashes on a file that a full disk kept from closing.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Reader::Reader(const std::filesystem::path& path) {
  prepare_library();
  links_ = Handle(H5Pcreate(H5P_LINK_ACCESS));
  H5Pset_elink_cb(links_, refuse_link, nullptr);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  file_ = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  if (!file_.valid()) throw Error("is a truncated or damaged HDF5 file");
}

Handle Reader::find(const std::string& item) const {
  Handle object(H5Oopen(file_, "/", links_));
  for (const std::string_view part : filled_pieces(item, "/")) {
    const std::string name(part);
    if (H5Iget_type(object) == H5I_GROUP && H5Lexists(object, name.c_str(), links_) > 0) {
      object = Handle(H5Oopen(object, name.c_str(), links_));
      if (!object.valid()) throw Error("/{} is damaged or lies in another file, which is not read", item);
    } else if (!is_attribute(object) && H5Aexists(object, name.c_str()) > 0) {
      object = Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    } else {
      return Handle();
    }
  }
  return object;
}

Handle Reader::open(const std::string& item) const {
  Handle object = find(item);
  if (!object.valid()) throw Error("lacks /{}", item);
  if (is_attribute(object)) return object;
  if (H5Iget_type(object) != H5I_DATASET) throw Error("/{} must be a dataset", item);
  check_storage(object, item);
  return object;
}

bool Reader::has(const std::string& item) const {
  return find(item).valid();
}

std::vector<std::string> Reader::top_level() const {
  std::vector<std::string> names;
  H5Literate(file_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name, &names);
  return names;
}

Shape Reader::shape(const std::string& item) const {
  return shape_of(open(item));
}

template <class T>
std::vector<T> Reader::values(const std::string& item, std::size_t most) const {
  const Handle object = open(item);
  require_numbers(object, item);
  const std::size_t count = checked_count(object, item, most);
  std::vector<T> result;
  if constexpr (std::is_same_v<T, float>) result = allocate_values(count);
  result.resize(count);
  if (count > 0) read_whole(object, item, native_type<T>(), result.data());
  return result;
}

template std::vector<float> Reader::values(const std::string&, std::size_t) const;
template std::vector<double> Reader::values(const std::string&, std::size_t) const;
template std::vector<int> Reader::values(const std::string&, std::size_t) const;
template std::vector<std::uint8_t> Reader::values(const std::string&, std::size_t) const;

template <class T>
std::optional<std::vector<T>> Reader::unconverted(const std::string& item, std::size_t most) const {
  if (H5Tequal(type_of(open(item)), native_type<T>()) <= 0) return std::nullopt;
  return values<T>(item, most);
}

template std::optional<std::vector<std::int16_t>> Reader::unconverted(const std::string&, std::size_t) const;
template std::optional<std::vector<int>> Reader::unconverted(const std::string&, std::size_t) const;
template std::optional<std::vector<std::int64_t>> Reader::unconverted(const std::string&, std::size_t) const;

std::vector<double> Reader::numbers(const std::string& item, std::size_t count) const {
  std::vector<double> stored = values<double>(item, count);
  if (stored.size() == 1) stored.resize(count, double{stored[0]});
  if (stored.size() != count)
    throw Error("/{} holds {} values, where {} are needed", item, stored.size(), count);
  return stored;
}

std::optional<double> Reader::number(const std::string& item) const {
  return has(item) ? std::optional(numbers(item, 1)[0]) : std::nullopt;
}

std::vector<std::string> Reader::texts(const std::string& item) const {
  constexpr std::size_t most_bytes = 1 << 24;
  if (!has(item)) return {};
  const Handle object = open(item);
  const Handle type = type_of(object);
  if (H5Tget_class(type) != H5T_STRING) throw Error("/{} must hold text", item);
  const std::size_t width = std::max<std::size_t>(H5Tget_size(type), 1);
  std::vector<std::string> result(
      checked_count(object, item, most_bytes / std::max<std::size_t>(width, 256)));
  if (result.empty()) return result;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(result.size());
    read_whole(object, item, type, static_cast<void*>(pointers.data()));
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (pointers[i] != nullptr) result[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
  } else {
    std::string bytes(result.size() * width, '\0');
    read_whole(object, item, type, bytes.data());
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = trimmed({&bytes[i * width], strnlen(&bytes[i * width], width)});
    }
  }
  return result;
}

std::string Reader::text(const std::string& item) const {
  const std::vector<std::string> all = texts(item);
  return all.empty() ? std::string() : all[0];
}

}  // namespace photopeak::io::hdf5
