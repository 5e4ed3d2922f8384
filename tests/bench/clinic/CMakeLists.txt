add_executable(clinic_bench clinic_bench.cpp)
target_link_libraries(clinic_bench PRIVATE photopeak_job)
target_compile_definitions(clinic_bench PRIVATE PHOTOPEAK_TORSO="${PROJECT_SOURCE_DIR}/tests/app/geant4")
add_dependencies(benchmarks clinic_bench)
