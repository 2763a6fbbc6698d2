#pragma once

#include <memory>

namespace tfaas {

template <auto free_function>
struct Free {
  template <typename T>
  void operator()(T* object) const {
    free_function(object);
  }
};

// An object of a C library's.
template <typename T, auto free_function>
using Owned = std::unique_ptr<T, Free<free_function>>;

}  // namespace tfaas
