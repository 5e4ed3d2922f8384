#include <array>
#include <cstring>
#include <set>

#include "io/hdf5/file.hpp"
#include "io/hdf5/links.hpp"
#include "io/hdf5/native_type.hpp"
#include "io/output.hpp"
#include "io/support/pixels.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"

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

double count_of(hid_t item) {
  double count = 1;
  for (const std::int64_t side : shape_of(item)) count *= static_cast<std::uint64_t>(side);
  return count;
}

std::size_t checked_count(hid_t item, const std::string& name, std::size_t most) {
  const double count = count_of(item);
  if (count > most) throw Error("/{} holds {:.0f} values, where at most {} fit", name, count, most);
  return static_cast<std::size_t>(count);
}

/// Puts the item's name before the cause that `check` throws.
template <class Check>
void about_item(const std::string& name, Check check) {
  try {
    check();
  } catch (const Error& error) {
    throw Error("/{} {}", name, error.what());
  }
}

void check_storage(hid_t dataset, const std::string& name) {
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_external_count(creation) > 0) {
    throw Error("/{} keeps its values as raw bytes in other files, which are not read", name);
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

/// Lets the library follow the external links that stay within `folder`.
struct LinkGuard {
  const fs::path& folder;
  std::string refusal;

  static herr_t check(const char* holder, const char* /*group*/, const char* name, const char* /*item*/,
                      unsigned* /*flags*/, hid_t /*access*/, void* self) {
    auto& guard = *static_cast<LinkGuard*>(self);
    try {
      require_within(guard.folder, linked_file(holder, name));
      return 0;
    } catch (const std::exception& error) {
      guard.refusal = error.what();
      return -1;
    }
  }
};

herr_t collect_name(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

Handle::~Handle() {
  if (valid()) H5Idec_ref(id_);
}

Quiet::Quiet() {
  H5Eget_auto2(H5E_DEFAULT, &handler_, &handler_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() {
  H5Eset_auto2(H5E_DEFAULT, handler_, handler_data_);
}

Handle open_file(const fs::path& path) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

Reader::Reader(const fs::path& path) : folder_(folder_of(path)), file_(open_file(path)) {
  if (!file_.valid()) throw Error("is a truncated or damaged HDF5 file");
}

Handle Reader::find(const Handle& file, const std::string& item, const std::string& name) const {
  LinkGuard guard{folder_, "is damaged, or is a link to nothing"};
  const Handle links(H5Pcreate(H5P_LINK_ACCESS));
  H5Pset_elink_cb(links, LinkGuard::check, &guard);
  Handle object(H5Oopen(file, "/", links));
  for (const std::string_view piece : filled_pieces(item, "/")) {
    const std::string part(piece);
    if (H5Iget_type(object) == H5I_GROUP && H5Lexists(object, part.c_str(), links) > 0) {
      object = Handle(H5Oopen(object, part.c_str(), links));
      if (!object.valid()) throw Error("/{} {}", name, guard.refusal);
    } else if (!is_attribute(object) && H5Aexists(object, part.c_str()) > 0) {
      object = Handle(H5Aopen(object, part.c_str(), H5P_DEFAULT));
    } else {
      return Handle();
    }
  }
  return object;
}

double Reader::stored_bytes(const Handle& dataset, const std::string& name, int depth) const {
  constexpr int deepest = 4;
  if (depth > deepest) throw Error("/{} is a virtual dataset that nests more than {} deep", name, deepest);
  check_storage(dataset, name);
  const std::vector<VirtualSource> mapped = virtual_sources(dataset);
  double bytes = H5Dget_storage_size(dataset);
  // The library would read a source that is missing as zeros.
  for (const auto& [path, item] : std::set(mapped.begin(), mapped.end())) {
    about_item(name, [&] { require_within(folder_, path); });
    const Handle source = find(open_file(path), item, name);
    if (H5Iget_type(source) != H5I_DATASET) {
      throw Error("/{} takes values from '{}' in {}, which is missing or damaged", name, printable(item),
                  printable(path.filename().string()));
    }
    bytes += stored_bytes(source, name, depth + 1);
  }
  return bytes;
}

Handle Reader::open(const std::string& item) const {
  Handle object = find(file_, item, item);
  if (!object.valid()) throw Error("lacks /{}", item);
  if (is_attribute(object)) return object;
  if (H5Iget_type(object) != H5I_DATASET) throw Error("/{} must be a dataset", item);
  // A virtual dataset may open its sources even to learn its shape, so they are checked first.
  const double bytes = stored_bytes(object, item);
  if (const double count = count_of(object); count <= limits::values)
    about_item(item, [&] { check_expansion(count * H5Tget_size(type_of(object)), bytes); });
  return object;
}

bool Reader::has(const std::string& item) const {
  return find(file_, item, item).valid();
}

std::vector<std::string> Reader::members(const std::string& group) const {
  std::vector<std::string> names;
  H5Literate(find(file_, group, group), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name, &names);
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
