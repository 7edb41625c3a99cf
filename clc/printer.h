// Prints a syntax tree as canonically formatted source.
#ifndef CLOBBER_CLC_PRINTER_H_
#define CLOBBER_CLC_PRINTER_H_

#include <string>

#include "clc/syntax.h"

namespace clobber::clc {

// Returns the source of `unit`; parsing and printing it again yields the same text. Each statement
// is on its own line, except a short one that is the entire body of an `if` or a loop.
std::string PrintTranslationUnit(const TranslationUnit& unit);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_PRINTER_H_
