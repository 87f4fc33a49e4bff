#include "nuphar/parallel/context.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

struct Registry {
  std::recursive_mutex mutex;
  std::set<Context*> contexts;
  /// The contexts of the living Runtimes, oldest first, each with the thread that made it.
  std::vector<std::pair<Context*, std::thread::id>> runtimes;
};

/// It is never destroyed, because a static Simulation may end after all other static objects.
Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

thread_local Context* scoped = nullptr;

/// The context of a thread that has no Runtime of its own.
Context& thread_context(std::shared_ptr<Communicator> const& communicator, Context::Stream stream) {
  thread_local std::unique_ptr<Context> own;
  if (!own || own->communicator() != communicator)
    own = std::make_unique<Context>(communicator, stream);
  return *own;
}

}  // namespace

Context::Context(std::shared_ptr<Communicator> communicator, Stream stream)
    : communicator_(std::move(communicator)), stream_(stream) {
  std::lock_guard const lock(registry().mutex);
  registry().contexts.insert(this);
}

Context::~Context() {
  std::lock_guard const lock(registry().mutex);
  registry().contexts.erase(this);
  std::erase_if(registry().runtimes, [&](auto const& runtime) { return runtime.first == this; });
}

Context* Context::find() {
  if (scoped != nullptr) return scoped;
  std::lock_guard const lock(registry().mutex);
  auto const& runtimes = registry().runtimes;
  if (runtimes.empty()) return nullptr;
  auto const newest_here = std::find_if(runtimes.rbegin(), runtimes.rend(), [](auto const& entry) {
    return entry.second == std::this_thread::get_id();
  });
  if (newest_here != runtimes.rend()) return newest_here->first;
  return &thread_context(runtimes.back().first->communicator(), Stream::own);
}

Context& Context::current() {
  Context* const found = find();
  return found != nullptr ? *found : thread_context(stand_alone(), Stream::shared);
}

void Context::release_all() {
  std::lock_guard const lock(registry().mutex);
  for (Context* const context : registry().contexts) context->resources_.clear();
}

Context::Scope::Scope(Context& context) : outer_(std::exchange(scoped, &context)) {}
Context::Scope::~Scope() { scoped = outer_; }

RuntimeContext::RuntimeContext()
    : RuntimeContext(Context::find() == nullptr ? join_launch() : nullptr) {}

RuntimeContext::RuntimeContext(std::shared_ptr<Communicator> communicator) {
  if (!communicator) return;
  context_ = std::make_unique<Context>(std::move(communicator), Context::Stream::shared);
  std::lock_guard const lock(registry().mutex);
  registry().runtimes.emplace_back(context_.get(), std::this_thread::get_id());
}

RuntimeContext::~RuntimeContext() {
  bool const failed = std::uncaught_exceptions() > exceptions_;
  finish(failed ? static_cast<int>(Error::Kind::resources) : 0, nullptr);
}

int RuntimeContext::finish(int status, char const* message) {
  if (!context_) return status;
  status = leave(*context_->communicator(), status, message);
  context_.reset();
  return status;
}

}  // namespace nuphar::detail
