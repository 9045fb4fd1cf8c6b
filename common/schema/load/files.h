#pragma once
#include "common/source/files.h"
