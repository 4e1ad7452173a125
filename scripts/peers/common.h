// Layout reading and resource accounting for the ns-3 driver.
#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

struct Site {
  double x, y;
  bool sink;
};

[[noreturn]] inline void Fail(const std::string& why) {
  std::fprintf(stderr, "error: %s\n", why.c_str());
  std::exit(2);
}

// A header line, then id,x,y[,role] with ids counting from 0. With no role,
// node 0 is the only sink.
inline std::vector<Site> ReadLayout(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) Fail("cannot read the layout '" + path + "'");
  std::vector<Site> sites;
  while (std::getline(file, line)) {
    std::replace(line.begin(), line.end(), ',', ' ');
    std::istringstream fields(line);
    size_t id;
    double x, y;
    std::string role;
    if (!(fields >> id >> x >> y) || id != sites.size()) Fail("bad layout row: " + line);
    sites.push_back({x, y, fields >> role ? role == "sink" : id == 0});
  }
  return sites;
}

inline double Ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

inline double CpuSeconds() {
  rusage use;
  getrusage(RUSAGE_SELF, &use);
  return use.ru_utime.tv_sec + use.ru_stime.tv_sec +
         1e-6 * (use.ru_utime.tv_usec + use.ru_stime.tv_usec);
}

inline double PeakRssMb() {
  rusage use;
  getrusage(RUSAGE_SELF, &use);
  return use.ru_maxrss / 1024.0;
}

// Freeing the network is no part of what is measured.
[[noreturn]] inline void ExitWithoutTeardown() {
  std::fflush(stdout);
  std::_Exit(0);
}
