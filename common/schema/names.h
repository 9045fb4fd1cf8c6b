#pragma once
#include "common/core/names.h"
