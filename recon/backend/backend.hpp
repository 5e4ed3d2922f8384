#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "recon/backend/buffer.hpp"
#include "recon/backend/layout.hpp"
#include "recon/backend/operations.hpp"
#include "recon/backend/projector.hpp"
#include "recon/physics/problem.hpp"
#include "recon/physics/subsets.hpp"

namespace photopeak {

class Imaging;

/// A device that computes: its memory, and coarse operations on what is there. Work is done in the order in
/// which it is asked for, and a call that hands values to the host waits for it. One thread uses a back end
/// at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Such as "cuda (NVIDIA H100)".
  [[nodiscard]] virtual std::string description() const = 0;
  /// Waits for the work that was asked for.
  virtual void finish() {}

  // Memory.

  [[nodiscard]] virtual std::size_t free_bytes() const = 0;
  /// What is free, less a margin, and no more than `limit_bytes` unless that is 0.
  [[nodiscard]] std::size_t usable_bytes(std::size_t limit_bytes = 0) const;
  /// The most that its buffers have held at one time.
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }

  template <class T>
  Buffer<T> zeros(std::size_t size) {
    return {counted(size * sizeof(T), Contents::zeros), size};
  }
  template <class T>
  Buffer<T> uninitialised(std::size_t size) {
    return {counted(size * sizeof(T), Contents::any), size};
  }
  template <class T>
  Buffer<T> upload(std::span<const T> values) {
    Buffer<T> buffer = uninitialised<T>(values.size());
    copy_to_device(values.data(), buffer.data(), buffer.bytes());
    return buffer;
  }
  template <class T>
  Buffer<T> upload(const std::vector<T>& values) {
    return upload(std::span(values));
  }
  template <class T>
  std::vector<T> download(const Buffer<T>& buffer) {
    std::vector<T> values(buffer.size());
    copy_to_host(buffer.data(), values.data(), buffer.bytes());
    return values;
  }
  virtual void copy_to_device(const void* host, void* device, std::size_t bytes) = 0;
  virtual void copy_to_host(const void* device, void* host, std::size_t bytes) = 0;
  /// From now on, adds the time that copies to and from a card take to `*seconds`; null ends that.
  virtual void time_transfers(double* /*seconds*/) {}

  // Images and projections.

  /// How many values along z its kernels take at once.
  [[nodiscard]] virtual int lanes() const = 0;
  [[nodiscard]] Layout image_layout(const Grid& grid) const;
  /// The one that goes with these projections: without padding if their lines are single values.
  [[nodiscard]] Layout image_layout(const Grid& grid, const Layout& projections) const;
  [[nodiscard]] Layout image_layout(const SystemModel& model) const;
  [[nodiscard]] Layout projection_layout(const SystemModel& model) const;

  /// Lays a host array out on the device, with `padding` after the end of each line.
  virtual void pack(std::span<const float> host, const Layout& layout, float padding,
                    Buffer<float>& device) = 0;
  virtual void unpack(const Buffer<float>& device, const Layout& layout, std::span<float> host) = 0;
  Buffer<float> packed(std::span<const float> host, const Layout& layout, float padding = 0);
  std::vector<float> unpacked(const Buffer<float>& device, const Layout& layout);

  virtual void run(const op::Elementwise& operation, const Layout& layout) = 0;
  /// Sums in double and in a fixed order. Several at once cost one wait.
  virtual std::vector<op::Sums> reduce(const std::vector<op::Reduction>& reductions) = 0;

  /// A projector that takes at most `memory_bytes`, or an `Error` if that is too little. The model need not
  /// outlive it.
  virtual std::unique_ptr<Projector> projector(const SystemModel& model, const Subsets& subsets,
                                               std::size_t memory_bytes) = 0;

  /// Filters and correlation.
  virtual Imaging& imaging() = 0;

 protected:
  enum class Contents : bool { any, zeros };

  /// Memory that is aligned for any vector.
  virtual std::shared_ptr<void> allocate(std::size_t bytes, Contents contents) = 0;

 private:
  std::shared_ptr<void> counted(std::size_t bytes, Contents contents);

  std::size_t held_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

/// Throws a `MemoryError` that says what to do about it, if `needed_bytes` are more than `allowed_bytes`.
void require_memory(std::size_t needed_bytes, std::size_t allowed_bytes);

}  // namespace photopeak
