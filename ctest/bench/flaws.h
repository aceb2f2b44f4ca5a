/* A mock is built with one of these as FLAW. */
#pragma once

enum { NONE, SLOW, ERRATIC, WRONG, CRASH, HANG };
