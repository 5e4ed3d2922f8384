find_package(TBB REQUIRED)

photopeak_library(batch . PUBLIC photopeak_job PRIVATE TBB::tbb)
