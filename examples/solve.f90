! Solves A x = b with LAPACK's dgesv, after making b from a known x with the BLAS's dgemv.
program solve
  implicit none
  external :: dgemv, dgesv
  integer, parameter :: n = 3
  double precision, parameter :: known(n) = [1, -2, 3]
  double precision :: a(n, n), x(n)
  integer :: pivots(n), info

  a = reshape([2, 4, -2, 1, -6, 7, 1, 0, 2], [n, n])
  call dgemv('N', n, n, 1d0, a, n, known, 1, 0d0, x, 1)

  ! It overwrites A with its LU factors, and the right-hand side with the solution.
  call dgesv(n, 1, a, n, pivots, x, n, info)
  if (info /= 0) error stop 'dgesv failed'

  print '(a, 3f6.2)', 'x =', x
  if (any(abs(x - known) > 1d-12)) error stop 'the solution is wrong'
end program solve
