# Fails if a source includes a part of the project that its own part may not use. docs/architecture.md has the
# reasons. A part may use itself, the parts after its name, and whatever those may use.
cmake_minimum_required(VERSION 3.25)

set(layers
    "recon/core"
    "recon/physics recon/core data"
    "recon/camera recon/physics"
    "recon/prepare recon/camera"
    "recon/phantoms recon/physics"
    "recon/backend recon/physics"
    "recon/reference recon/backend"
    "recon/cpu recon/backend"
    "recon/projectors recon/cpu"
    "recon/imaging recon/cpu"
    "recon/algorithms recon/projectors recon/imaging"
    "recon/check recon/prepare recon/algorithms"
    "recon/heart recon/prepare recon/algorithms"
    "recon/scatter recon/prepare recon/algorithms"
    "recon/simulation recon/scatter recon/phantoms"
    "recon/pipeline recon/check recon/scatter recon/reference"
    "gpu recon/scatter"
    "io recon/core"
    "app/render recon/heart"
    "app/settings recon/core"
    "app/report recon/pipeline io app/render app/settings"
    "app/job app/report recon/simulation gpu"
    "app/batch app/job"
    "app/cli app/batch"
    "app/python app/job"
    "gui/model app/batch"
    "gui/widgets gui/model")

# The libraries whose headers stay inside folders of one name.
set(confined "^(hdf5|H5|itk|dcmtk/)=/io/" "^hwy/=/cpu/" "^cu(da|fft|sparse)=/gpu/" "^Q=/gui/widgets/"
             "^nanobind/=/app/python/")

foreach(layer IN LISTS layers)
  separate_arguments(allowed UNIX_COMMAND "${layer}")
  list(GET allowed 0 part)
  foreach(used IN LISTS allowed)
    list(APPEND uses_${part} ${used} ${uses_${used}})
  endforeach()
  list(JOIN uses_${part} "|" pattern)

  file(GLOB_RECURSE sources ${ROOT}/${part}/*.?pp ${ROOT}/${part}/*.cu ${ROOT}/${part}/*.cuh)
  if(NOT sources)
    message(SEND_ERROR "${part} has no sources")
  endif()
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path ${ROOT} ${source})
    file(STRINGS ${source} includes REGEX "^#include")
    foreach(include IN LISTS includes)
      string(REGEX REPLACE "^#include .([^\">]+).*" "\\1" header "${include}")
      if(include MATCHES "\"" AND NOT header MATCHES "^(${pattern})/")
        message(SEND_ERROR "${source}: ${part} may not include ${header}")
      endif()
      foreach(rule IN LISTS confined)
        string(REPLACE "=" ";" rule "${rule}")
        list(POP_FRONT rule library owner)
        if(header MATCHES "${library}" AND NOT "/${path}" MATCHES "${owner}")
          message(SEND_ERROR "${source}: only ${owner} may include ${header}")
        endif()
      endforeach()
    endforeach()
  endforeach()
endforeach()
