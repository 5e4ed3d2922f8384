find_package(nlohmann_json REQUIRED)

photopeak_library(report . PUBLIC photopeak_io photopeak_pipeline photopeak_settings nlohmann_json::nlohmann_json
                  PRIVATE photopeak_cpu photopeak_render)
