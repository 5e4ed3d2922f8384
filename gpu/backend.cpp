#include "gpu/backend.hpp"

#include "gpu/operations.hpp"
#include "gpu/runtime.hpp"
#include "recon/core/error.hpp"
#include "recon/core/stopwatch.hpp"

namespace photopeak::gpu {
namespace {

std::string name_of(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "asking for the card's name");
  return properties.name;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int ordinal) : stream_(ordinal), name_(name_of(ordinal)) {}

  [[nodiscard]] std::string description() const override { return fmt::format("cuda ({})", name_); }
  const Stream* cuda_stream() override { return &stream_; }
  void finish() override { stream_.wait(); }
  void follow(CallerStream stream) override { stream_.order(stream, stream_.handle()); }
  void precede(CallerStream stream) override { stream_.order(stream_.handle(), stream); }
  [[nodiscard]] std::size_t free_bytes() const override { return stream_.free_bytes(); }

  /// The runtime stages ordinary host memory before it returns, so the caller may reuse it at once.
  void copy_to_device(const void* host, void* device, std::size_t bytes) override {
    copy(host, device, bytes, cudaMemcpyHostToDevice);
  }

  void copy_to_host(const void* device, void* host, std::size_t bytes) override {
    copy(device, host, bytes, cudaMemcpyDeviceToHost);
    stream_.wait();
  }

  void time_transfers(double* seconds) override { transfer_seconds_ = seconds; }

  /// One cache line.
  [[nodiscard]] int lanes() const override { return 32; }

  void pack(const float* dense, const Layout& layout, float padding, float* packed) override {
    gpu::pack(stream_, dense, layout, padding, packed);
  }

  void unpack(const float* packed, const Layout& layout, float* dense) override {
    gpu::unpack(stream_, packed, layout, dense);
  }

  void run(const op::Elementwise& operation, const Layout& layout) override {
    gpu::run(stream_, operation, layout);
  }

  std::vector<op::Sums> reduce(const std::vector<op::Reduction>& reductions) override {
    op::Sums* const first = partial_sums(reductions.size() * most_partial_sums);
    std::vector<std::span<const op::Sums>> parts;
    for (op::Sums* next = first; const op::Reduction& reduction : reductions) {
      next += parts.emplace_back(next, gpu::reduce(stream_, reduction, next == first, next)).size();
    }
    stream_.wait();
    std::vector<op::Sums> results(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      for (const op::Sums& part : parts[i]) results[i] += part;
    }
    return results;
  }

 private:
  /// A copy that is timed overlaps no other work.
  void copy(const void* from, void* to, std::size_t bytes, cudaMemcpyKind kind) {
    if (transfer_seconds_ != nullptr) stream_.wait();
    const Stopwatch watch;
    check(cudaMemcpyAsync(to, from, bytes, kind, stream_.handle()), "copying to or from the card");
    if (transfer_seconds_ == nullptr) return;
    stream_.wait();
    *transfer_seconds_ += watch.seconds();
  }

  std::shared_ptr<void> allocate(std::size_t bytes, Contents contents) override {
    std::shared_ptr<void> memory = stream_.allocate(bytes);
    if (contents == Contents::zeros)
      check(cudaMemsetAsync(memory.get(), 0, bytes, stream_.handle()), "clearing memory");
    return memory;
  }

  /// Host memory that kernels write directly, which spares each iteration a copy.
  op::Sums* partial_sums(std::size_t count) {
    if (count > partial_sum_capacity_) {
      void* memory = nullptr;
      check(cudaHostAlloc(&memory, 2 * count * sizeof(op::Sums), cudaHostAllocPortable), "pinning memory");
      partial_sums_.reset(memory, cudaFreeHost);
      partial_sum_capacity_ = 2 * count;
    }
    return static_cast<op::Sums*>(partial_sums_.get());
  }

  Stream stream_;
  std::string name_;
  double* transfer_seconds_ = nullptr;
  std::shared_ptr<void> partial_sums_;
  std::size_t partial_sum_capacity_ = 0;
};

}  // namespace

int device_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

std::string unavailable_reason(int ordinal) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess)
    return cudaGetErrorString(status);
  if (ordinal < 0 || ordinal >= count) return fmt::format("there is no card {}", ordinal);

  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    cudaDeviceGetAttribute(&value, which, ordinal);
    return value;
  };
  const int architecture =
      10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor);
  if (architecture < 75)
    return fmt::format("the card is sm_{}, and sm_75 is the oldest supported", architecture);
  if (attribute(cudaDevAttrMemoryPoolsSupported) == 0) return "the card's driver has no memory pools";
  return {};
}

std::shared_ptr<Backend> make_backend(int ordinal) {
  if (const std::string reason = unavailable_reason(ordinal); !reason.empty()) {
    throw Error("cannot use CUDA: {}", reason);
  }
  return std::make_shared<CudaBackend>(ordinal);
}

std::shared_ptr<void> visit_card(int ordinal) {
  int earlier = 0;
  // Destructors call this, so a failure is left for the next call on the card to report.
  cudaGetDevice(&earlier);
  cudaSetDevice(ordinal);
  return {nullptr, [earlier](void* /*nothing*/) { cudaSetDevice(earlier); }};
}

std::shared_ptr<void> allocate_for_others(int ordinal, std::size_t bytes) {
  const auto visit = visit_card(ordinal);
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "taking memory on the card");
  return {memory, cudaFree};
}

}  // namespace photopeak::gpu
