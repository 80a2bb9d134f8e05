/* What the keys do. */
#pragma once

#include "output/browser/browser-state.h"

void browser__take_key(struct browser *browser, int key);
