/* netlib declares the routines with 64-bit integers here. Kerf's cblas.h has them already. */
#include "cblas.h"
