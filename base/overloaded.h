// For std::visit with one lambda per alternative.
#ifndef CLOBBER_BASE_OVERLOADED_H_
#define CLOBBER_BASE_OVERLOADED_H_

namespace clobber {

template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};

}  // namespace clobber

#endif  // CLOBBER_BASE_OVERLOADED_H_
