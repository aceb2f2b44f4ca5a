% Prints one number for each of several decompositions and fits.
randn("state", 1);
n = 400;
a = randn(n);
gram = a' * a + eye(n);
x = randn(5000, 60);
z = complex(a, a');
[~, r] = qr(a);
printf("%.15e\n", norm(a * gram, "fro"), norm(gram \ a, "fro"), sum(log(diag(chol(gram)))), ...
       max(eig(gram)), sum(svd(a)), sum(abs(diag(r))), norm(x(:, 2:end) \ x(:, 1)), ...
       norm(expm(a / n), "fro"), norm(z \ (z * z'), "fro"));
