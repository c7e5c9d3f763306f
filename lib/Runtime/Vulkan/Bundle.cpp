#include "Runtime/Vulkan/Bundle.h"

#include <fstream>
#include <sstream>

namespace pool::vulkan {

static std::string readFile(const std::filesystem::path &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void Bundle::parse(std::string_view text) {
  manifest = Json::parse(text);
  if (manifest.at("version") != 1)
    throw std::runtime_error("the bundle has version " +
                             manifest.at("version").dump() +
                             ", and this runtime knows only version 1");
  if (manifest.at("target") != "spirv")
    throw std::runtime_error("the bundle is for " +
                             manifest.at("target").dump() +
                             ", and Vulkan needs one for \"spirv\"");
}

Bundle::Bundle(std::shared_ptr<Device> owner,
               const std::filesystem::path &folder)
    : device(std::move(owner)) {
  parse(readFile(folder / "manifest.json"));
  for (const Json &kernel : manifest.at("kernels"))
    pipelines.emplace_back(
        *device, kernel,
        readFile(folder /
                 std::filesystem::path(kernel.at("file").get<std::string>())
                     .filename()));
  device->reportFindings();
}

Bundle::Bundle(std::shared_ptr<Device> owner, std::string_view text,
               const std::vector<std::string_view> &kernels)
    : device(std::move(owner)) {
  parse(text);
  if (manifest.at("kernels").size() != kernels.size())
    throw std::runtime_error(
        "the manifest has " + std::to_string(manifest.at("kernels").size()) +
        " kernels, but got " + std::to_string(kernels.size()));
  for (const Json &kernel : manifest.at("kernels"))
    pipelines.emplace_back(*device, kernel, kernels[pipelines.size()]);
  device->reportFindings();
}

const Json &Bundle::findFunction(const std::string &name) const {
  for (const Json &function : manifest.at("functions"))
    if (function.at("name") == name)
      return function;
  throw std::runtime_error("the bundle has no function '" + name + "'");
}

} // namespace pool::vulkan
