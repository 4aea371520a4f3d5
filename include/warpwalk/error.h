#pragma once

#include <stdexcept>

namespace warpwalk {

/// The work failed: a device error, a full disk, a value that stopped being finite.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option or an input file is wrong. The message names the option, or the file and line.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The caller's `Monitor::should_stop` asked for the work to end.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace warpwalk
