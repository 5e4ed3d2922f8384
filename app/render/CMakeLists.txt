find_package(Freetype REQUIRED)
find_file(PHOTOPEAK_FONT_FILE DejaVuSans.ttf PATHS /usr/share/fonts $ENV{CONDA_PREFIX}/fonts
          PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu TTF REQUIRED)

photopeak_library(render . PUBLIC photopeak_heart PRIVATE Freetype::Freetype)
set_source_files_properties(text.cpp PROPERTIES COMPILE_DEFINITIONS PHOTOPEAK_FONT_FILE="${PHOTOPEAK_FONT_FILE}")
set_source_files_properties(colour.cpp framing.cpp mip.cpp resize.cpp slice.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
