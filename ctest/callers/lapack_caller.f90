! Needs a routine that Kerf has, and one of a whole LAPACK's that calls back into Kerf.
program lapack_caller
  implicit none
  double precision :: a(2, 2) = reshape([1, 2, 2, 1], [2, 2]), lu(2, 2), x(2) = [5, 4], values(2), work(99)
  integer :: pivots(2), iwork(10), failed(2), found, info

  lu = a
  call dgesv(2, 1, lu, 2, pivots, x, 2, info)
  if (info /= 0 .or. any(x /= [1, 2])) error stop 'dgesv'
  call dsyevx('V', 'A', 'L', 2, a, 2, 0d0, 0d0, 0, 0, 0d0, found, values, lu, 2, work, size(work), iwork, failed, info)
  if (info /= 0 .or. any(abs(values - [-1, 3]) > 1d-14)) error stop 'dsyevx'
end program
