// From the vectors of a condensed matrix to those of the matrix that was reduced. Reflectors with one
// row fewer than the vectors act on all but their first.
#pragma once

#include "driver/lapack/householder.h"
#include "driver/spectral/room.h"

namespace kerf {

template <class T>
Index bytes_to_transform_back(const Context& context, Index rows, Index count, Index columns);

//         [C1  ]
// C = Q * [   I], where only the first `filled` rows and columns of C have been written.
template <class T>
void transform_back(const Context& context, const Reflectors<T>& q, const Matrix<T>& c,
                    Index filled, Room room);

// C becomes the first columns of Q, with no memory. The reflectors may lie in C itself.
template <class T>
void form_in_place(const Context& context, const Reflectors<T>& q, const Matrix<T>& c);

}  // namespace kerf
