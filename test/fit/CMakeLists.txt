find_package(GTest REQUIRED)
add_executable(kerf_fit_test fit_test.cpp)
target_compile_options(kerf_fit_test PRIVATE -O0)
target_compile_definitions(kerf_fit_test PRIVATE TUNINGS="${PROJECT_SOURCE_DIR}/kernel/tuning")
target_link_libraries(kerf_fit_test PRIVATE kerf_fit_parts GTest::gtest_main)
add_test(NAME fit.unit COMMAND kerf_fit_test --gtest_brief=1)

add_test(NAME fit.an_unknown_number_is_named COMMAND kerf-fit . plan_costs)
set_tests_properties(fit.an_unknown_number_is_named PROPERTIES
  PASS_REGULAR_EXPRESSION "there is no number 'plan_costs'")
