#include "app/batch/series.hpp"

#include <algorithm>

#include "app/batch/studies.hpp"
#include "app/job/choose.hpp"
#include "recon/core/cancel.hpp"
#include "recon/core/words.hpp"
#include "recon/prepare/beds.hpp"

namespace photopeak::batch {
namespace {

bool is_one_acquisition(const Job& job, const io::Survey& survey, const std::stop_token& stop) {
  if (survey.scans.size() < 2 || !job.pick_scan.empty()) return true;
  std::vector<Scan> beds;
  for (const io::FileInfo& file : survey.scans) {
    throw_if_cancelled(stop);
    add_to_beds(io::read_scan(file.path, read_options(job)), beds);
    if (!why_not_beds(beds, BedWindows::incomplete).empty()) return false;
  }
  return true;
}

}  // namespace

std::vector<Reconstruction> split_into_series(const Job& job, const std::stop_token& stop) {
  if (io::Survey survey = survey_inputs(job); is_one_acquisition(job, survey, stop))
    return {Reconstruction(job, std::move(survey))};
  std::vector<FoundStudy> studies = find_studies(job, stop);
  std::ranges::sort(studies, {}, [&](const FoundStudy& study) {
    const auto holds_it = [&](const std::filesystem::path& named) {
      const std::string inside = study.path.lexically_relative(named);
      return !inside.empty() && !inside.starts_with("..");
    };
    return std::pair(std::ranges::find_if(job.scans, holds_it), study.path);
  });
  const std::vector<double>& hours = job.hours_after_injection;
  if (!hours.empty() && hours.size() != studies.size()) {
    throw UsageError("--hours-after-injection has {} for {}", count_of(hours.size(), "value"),
                     count_of(studies.size(), "scan"));
  }
  std::vector<Reconstruction> series;
  for (FoundStudy& study : studies) {
    Job one = job;
    one.scans = {study.path};
    if (!hours.empty()) one.hours_after_injection = {hours[series.size()]};
    series.emplace_back(std::move(one), std::move(study.survey));
  }
  return series;
}

}  // namespace photopeak::batch
