int mock_threads = 0;

void openblas_set_num_threads(int count) { mock_threads = count; }
