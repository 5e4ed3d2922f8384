#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace photopeak::io::hdf5 {

using Shape = std::vector<std::int64_t>;

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  explicit Handle(std::int64_t id = -1) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator std::int64_t() const { return id_; }
  [[nodiscard]] bool valid() const { return id_ >= 0; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_;
};

/// Keeps the library from printing errors on this thread, for as long as it lives.
class Quiet {
 public:
  Quiet();
  ~Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;

 private:
  int (*handler_)(std::int64_t, void*) = nullptr;
  void* handler_data_ = nullptr;
};

/// For reading; not valid if that fails.
Handle open_file(const std::filesystem::path& path);

/// An item is a dataset or an attribute, named by its path: "image/spacing_mm" is an attribute of the dataset
/// "image". Numbers of any stored type are converted to float, double, int or std::uint8_t. Links and
/// virtual datasets are followed only within the file's folder. Errors give the item and the cause, but not
/// the file.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& path);

  [[nodiscard]] bool has(const std::string& item) const;
  /// The names of the groups and datasets in `group`, which is "" for the top level.
  [[nodiscard]] std::vector<std::string> members(const std::string& group) const;
  /// Empty for a scalar.
  [[nodiscard]] Shape shape(const std::string& item) const;

  /// Refuses an item of more than `most` values before allocating.
  template <class T>
  [[nodiscard]] std::vector<T> values(const std::string& item, std::size_t most) const;
  /// The same, for an integer type, if that is the very type that is stored.
  template <class T>
  [[nodiscard]] std::optional<std::vector<T>> unconverted(const std::string& item, std::size_t most) const;
  /// Exactly `count` numbers, of which a single stored one gives all.
  [[nodiscard]] std::vector<double> numbers(const std::string& item, std::size_t count) const;
  [[nodiscard]] std::optional<double> number(const std::string& item) const;
  /// Fixed or variable in length. Empty if the item is absent.
  [[nodiscard]] std::vector<std::string> texts(const std::string& item) const;
  [[nodiscard]] std::string text(const std::string& item) const;

 private:
  /// Errors call the item `name`.
  [[nodiscard]] Handle find(const Handle& file, const std::string& item, const std::string& name) const;
  [[nodiscard]] Handle open(const std::string& item) const;

  /// Of a dataset, or of those behind a virtual one. Throws if they cannot be read.
  [[nodiscard]] double stored_bytes(const Handle& dataset, const std::string& name, int depth = 0) const;

  Quiet quiet_;
  std::filesystem::path folder_;
  Handle file_;
};

/// Groups are made as the names ask for them. Equal content gives equal bytes.
class Writer {
 public:
  explicit Writer(const std::filesystem::path& path);

  /// An empty shape is a scalar's.
  template <class T>
  void dataset(const std::string& item, const T* values, const Shape& shape);
  template <class T>
  void list(const std::string& item, const std::vector<T>& values) {
    dataset(item, values.data(), {std::ssize(values)});
  }
  void texts(const std::string& item, const std::vector<std::string>& texts);
  void text(const std::string& item, const std::string& text);
  void attribute(const std::string& object, const std::string& name, const double* values,
                 const Shape& shape);
  /// Throws if anything did not reach the disk.
  void close();

 private:
  void write(const std::string& item, std::int64_t type, const void* values, const Shape& shape);

  Quiet quiet_;
  Handle file_;
};

}  // namespace photopeak::io::hdf5
