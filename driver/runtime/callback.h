// A reference to a lambda, for a function that calls it before it returns. Unlike std::function, it
// needs no memory and no C++ runtime.
#pragma once

namespace kerf {

template <class... Parameters>
class Callback {
 public:
  template <class Lambda>
  Callback(const Lambda& lambda)  // NOLINT(google-explicit-constructor)
      : lambda_(&lambda), call_(call<Lambda>) {}

  void operator()(Parameters... arguments) const { call_(lambda_, arguments...); }

 private:
  template <class Lambda>
  [[gnu::noinline]] static void call(const void* lambda, Parameters... arguments) {
    (*static_cast<const Lambda*>(lambda))(arguments...);
  }

  const void* lambda_;
  void (*call_)(const void*, Parameters...);
};

}  // namespace kerf
