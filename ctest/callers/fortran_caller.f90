! A Fortran program on the static library, with its own error handler.
program fortran_caller
  implicit none
  double precision :: a(2, 2) = reshape([2, 1, 0, 4], [2, 2]), c(2, 2)
  complex :: x(2) = [(1, 2), (3, -1)]
  complex, external :: cdotc
  real, external :: scasum
  integer, external :: icamax
  logical, external :: lsame
  integer :: reported
  common /handler/ reported

  call dgemm('no transpose', 'T', 2, 2, 2, 1d0, a, 2, a, 2, 0d0, c, 2)
  if (any(c /= matmul(a, transpose(a)))) error stop 'dgemm'
  call dtrsm('Left', 'lower', 'N', 'N', 2, 2, 1d0, a, 2, c, 2)
  if (any(c /= transpose(a))) error stop 'dtrsm'
  if (cdotc(2, x, 1, x, -1) /= (2, 0)) error stop 'cdotc'
  if (scasum(2, x, 1) /= 7 .or. icamax(2, x, 1) /= 2) error stop 'scasum or icamax'
  if (.not. lsame('u', 'U') .or. lsame('u', 'L')) error stop 'lsame'
  reported = 0
  call dsyrk('U', 'N', 2, 2, 1d0, a, 1, 0d0, c, 2)
  if (reported /= 7) error stop 'xerbla'
end program

subroutine xerbla(name, position)
  character(*) :: name
  integer :: position, reported
  common /handler/ reported
  if (name == 'DSYRK') reported = position
end subroutine
