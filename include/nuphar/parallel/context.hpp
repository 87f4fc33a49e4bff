// A context owns all that loops share: a communicator, a stream of kernels, scratch memory and the
// plans of halo exchanges. A Runtime has one, and so has each Simulation. Loops take no context as
// an argument, but use the one that is current on their thread.
#pragma once

#include <map>
#include <typeindex>

#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

class Context {
 public:
  /// Kernels run on Kokkos's default instance, in order with a program's own Kokkos kernels, or on
  /// a stream that no other context uses.
  enum class Stream { shared, own };

  Context(std::shared_ptr<Communicator> communicator, Stream stream);
  ~Context();
  Context(Context const&) = delete;
  Context& operator=(Context const&) = delete;

  /// The context of the innermost Scope on this thread, or else of the thread's latest Runtime. Any
  /// other thread gets a context of its own, on the ranks of the latest Runtime.
  static Context& current();

  /// The same, but null where there is neither a Scope nor a Runtime.
  static Context* find();

  /// Frees the resources of all contexts. Kokkos must not be finalised before that.
  static void release_all();

  std::shared_ptr<Communicator> const& communicator() const { return communicator_; }
  Stream stream() const { return stream_; }

  /// The context's one object of this type, which is made at the first call. The layers above keep
  /// their buffers and caches here.
  template <class Resource>
  Resource& resource() {
    auto& slot = resources_[typeid(Resource)];
    if (!slot) slot = std::make_shared<Resource>();
    return *static_cast<Resource*>(slot.get());
  }

  /// Makes a context the current one on this thread while it lives.
  class Scope {
   public:
    explicit Scope(Context& context);
    ~Scope();
    Scope(Scope const&) = delete;
    Scope& operator=(Scope const&) = delete;

   private:
    Context* outer_;
  };

 private:
  std::shared_ptr<Communicator> communicator_;
  Stream stream_;
  std::map<std::type_index, std::shared_ptr<void>> resources_;
};

/// The part of a Runtime that needs no Kokkos. It joins the ranks, and provides the context that
/// loops use outside a Simulation.
class RuntimeContext {
 public:
  /// Joins all launched processes. Inside another Runtime it does nothing, and that one serves.
  RuntimeContext();
  explicit RuntimeContext(std::shared_ptr<Communicator> communicator);
  /// Leaves the ranks. If an exception is on its way, that counts as a failure with status 4.
  ~RuntimeContext();
  RuntimeContext(RuntimeContext const&) = delete;
  RuntimeContext& operator=(RuntimeContext const&) = delete;

  /// Leaves the ranks now, as `leave` does, and gives the exit status of the whole run.
  int finish(int status, char const* message);

 private:
  std::unique_ptr<Context> context_;
  int exceptions_ = std::uncaught_exceptions();
};

/// Whether kernels run on a GPU. The back end defines this.
bool backend_is_gpu();

}  // namespace nuphar::detail
