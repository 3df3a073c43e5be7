#include "tui/target_drm_display.h"

#include "base/i18n.h"

#ifdef HAVE_LIBDRM

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "input/holders.h"

enum {
	/* XRGB8888, which every driver scans out. */
	COLOUR_DEPTH = 24,
	BITS_PER_PIXEL = 32,
	/* A driver stays busy for a moment after the last flip's event. Together these outlast a 24 Hz frame.
	 */
	BUSY_PAUSE_US = 200,
	BUSY_ATTEMPTS = 250,
	TRIAL_FLIP_TIMEOUT_MS = 2000,
};

static bool has_capability(const struct drm_display *display, uint64_t capability)
{
	uint64_t value = 0;

	return drmGetCap(display->fd, capability, &value) == 0 && value;
}

static int no_display(struct error *error)
{
	error_remedy(error, _("Connect a monitor and load its graphics driver, or use --target terminal."));
	return -ENODEV;
}

static int open_card(struct drm_display *display, const char *card, struct error *error)
{
	char resolved[PATH_MAX];

	display->fd = open(card, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	if (display->fd >= 0) {
		TEXT_COPY(display->node, realpath(card, resolved) ? resolved : card);
		return 0;
	}

	int code = errno;

	error_describe(error, _("cannot open the display %s: %s"), card, error_name(code));
	if (code != EACCES && code != EPERM)
		return no_display(error);
	error_remedy(error,
	             _("Run it with sudo, or join the group that owns the node, which is usually video."));
	return -EACCES;
}

/* The CRTC that drives the connector now, or 0. */
static uint32_t present_crtc(int fd, const drmModeConnector *connector)
{
	drmModeEncoder *encoder = connector->encoder_id ? drmModeGetEncoder(fd, connector->encoder_id) : NULL;
	uint32_t crtc = encoder ? encoder->crtc_id : 0;

	drmModeFreeEncoder(encoder);
	return crtc;
}

/* A CRTC that could drive the connector and drives nothing else, or 0. */
static uint32_t spare_crtc(int fd, const drmModeRes *resources, const drmModeConnector *connector)
{
	uint32_t possible = drmModeConnectorGetPossibleCrtcs(fd, connector);
	uint32_t spare = 0;

	for (int i = 0; i < resources->count_crtcs && !spare; i++) {
		drmModeCrtc *crtc = possible & (1U << i) ? drmModeGetCrtc(fd, resources->crtcs[i]) : NULL;

		if (crtc && !crtc->mode_valid)
			spare = crtc->crtc_id;
		drmModeFreeCrtc(crtc);
	}
	return spare;
}

/* The present mode spares the monitor a resynchronisation. The kernel lists the preferred one first. */
static void choose_mode(struct drm_display *display, const drmModeConnector *connector)
{
	drmModeCrtc *crtc = drmModeGetCrtc(display->fd, display->crtc);

	display->mode = crtc && crtc->mode_valid ? crtc->mode : connector->modes[0];
	drmModeFreeCrtc(crtc);
}

static bool adopt_monitor(struct drm_display *display, const drmModeRes *resources,
                          const drmModeConnector *connector)
{
	if (!connector || connector->connection != DRM_MODE_CONNECTED || connector->count_modes == 0)
		return false;
	display->crtc = present_crtc(display->fd, connector);
	if (!display->crtc)
		display->crtc = spare_crtc(display->fd, resources, connector);
	if (!display->crtc)
		return false;

	const char *type = drmModeGetConnectorTypeName(connector->connector_type);

	display->connector = connector->connector_id;
	choose_mode(display, connector);
	TEXT_FORMAT(display->name, "%s %s-%u %ux%u", display->node, type ? type : "Unknown",
	            connector->connector_type_id, display->mode.hdisplay, display->mode.vdisplay);
	return true;
}

static void note_connectors_before(struct drm_display *display, const drmModeRes *resources)
{
	for (int i = 0; i < resources->count_connectors; i++) {
		drmModeConnector *connector =
			drmModeGetConnectorCurrent(display->fd, resources->connectors[i]);

		if (connector && present_crtc(display->fd, connector) == display->crtc &&
		    display->connectors_before_count < DRM_DISPLAY_CLONES)
			display->connectors_before[display->connectors_before_count++] =
				connector->connector_id;
		drmModeFreeConnector(connector);
	}
}

static int find_monitor(struct drm_display *display, struct error *error)
{
	drmModeRes *resources = drmModeGetResources(display->fd);
	bool found = false;

	if (!resources) {
		error_describe(error, _("no display: %s is not a graphics card with outputs"), display->node);
		return no_display(error);
	}
	for (int i = 0; i < resources->count_connectors && !found; i++) {
		drmModeConnector *connector = drmModeGetConnector(display->fd, resources->connectors[i]);

		found = adopt_monitor(display, resources, connector);
		drmModeFreeConnector(connector);
	}
	if (found)
		note_connectors_before(display, resources);
	drmModeFreeResources(resources);
	if (found)
		return 0;
	error_describe(error, _("no display: no monitor is connected to %s"), display->node);
	return no_display(error);
}

/* Whoever opens a card that has no master becomes it, with no need for root. */
static int become_master(const struct drm_display *display, struct error *error)
{
	char holders[256];

	if (drmIsMaster(display->fd) || drmSetMaster(display->fd) == 0)
		return 0;
	if (holders_list(holders, sizeof holders, display->node))
		error_describe(error, _("the display %s is held by %s"), display->node, holders);
	else
		error_describe(error, _("the display %s is held by a compositor or another program"),
		               display->node);
	error_remedy(
		error,
		_("Switch to a text console (Ctrl+Alt+F3), stop that program, or use --target terminal."));
	return -EBUSY;
}

static int paint(int fd, const struct drm_mode_create_dumb *buffer, int level)
{
	struct drm_mode_map_dumb map = { .handle = buffer->handle };

	if (drmIoctl(fd, DRM_IOCTL_MODE_MAP_DUMB, &map) < 0)
		return -errno;

	void *pixels =
		mmap(NULL, (size_t)buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)map.offset);

	if (pixels == MAP_FAILED)
		return -errno;
	memset(pixels, level, (size_t)buffer->size);
	munmap(pixels, (size_t)buffer->size);
	return 0;
}

static int make_picture(const struct drm_display *display, int level, uint32_t *framebuffer)
{
	struct drm_mode_create_dumb buffer = {
		.width = display->mode.hdisplay,
		.height = display->mode.vdisplay,
		.bpp = BITS_PER_PIXEL,
	};

	if (drmIoctl(display->fd, DRM_IOCTL_MODE_CREATE_DUMB, &buffer) < 0 ||
	    drmModeAddFB(display->fd, buffer.width, buffer.height, COLOUR_DEPTH, BITS_PER_PIXEL, buffer.pitch,
	                 buffer.handle, framebuffer) < 0)
		return -errno;
	return paint(display->fd, &buffer, level);
}

static int turn_black(struct drm_display *display, struct error *error)
{
	int status = make_picture(display, 0, &display->black);

	if (status == 0)
		status = make_picture(display, UINT8_MAX, &display->white);
	if (status == 0) {
		display->before = drmModeGetCrtc(display->fd, display->crtc);
		status = drm_display_set(display, false);
	}
	if (status < 0) {
		error_describe(error, _("cannot draw on %s: %s"), display->name, error_name(-status));
		error_remedy(error,
		             _("The kernel's log may say why. --target terminal needs no graphics driver."));
	}
	return status;
}

/* Some drivers claim that they can tear, and then refuse to with a buffer of this kind. */
static bool can_tear(const struct drm_display *display)
{
	struct pollfd event = { .fd = display->fd, .events = POLLIN };
	drmEventContext ignore = { .version = DRM_EVENT_CONTEXT_VERSION };

	return has_capability(display, DRM_CAP_ASYNC_PAGE_FLIP) &&
	       drm_display_flip(display, false, NULL) == 0 && poll(&event, 1, TRIAL_FLIP_TIMEOUT_MS) == 1 &&
	       drmHandleEvent(display->fd, &ignore) == 0;
}

static int take_over(struct drm_display *display, struct error *error)
{
	int status = find_monitor(display, error);

	if (status == 0)
		status = become_master(display, error);
	if (status == 0)
		status = turn_black(display, error);
	if (status == 0 && display->tearing && !can_tear(display)) {
		status = error_set(error, ENOTSUP, _("the driver of %s cannot flip with tearing"),
		                   display->node);
		error_remedy(error, _("Measure with vsync."));
	}
	display->monotonic = has_capability(display, DRM_CAP_TIMESTAMP_MONOTONIC);
	return status;
}

static int open_one(const char *card, bool tearing, struct drm_display **out, struct error *error)
{
	struct drm_display *display = mem_alloc(1, sizeof(*display));
	int status = open_card(display, card, error);

	if (status < 0) {
		free(display);
		return status;
	}
	display->tearing = tearing;
	status = take_over(display, error);
	if (status < 0)
		drm_display_close(display);
	else
		*out = display;
	return status;
}

/* If all fail, a card without a monitor is the least of the reasons. */
static int open_first(const glob_t *cards, bool tearing, struct drm_display **out, struct error *error)
{
	int status = -ENODEV;

	for (size_t i = 0; i < cards->gl_pathc; i++) {
		struct error reason;
		int outcome = open_one(cards->gl_pathv[i], tearing, out, &reason);

		if (outcome == 0)
			return 0;
		if (status == -ENODEV) {
			status = outcome;
			*error = reason;
		}
	}
	return status;
}

int drm_display_open(const char *card, bool tearing, struct drm_display **out, struct error *error)
{
	glob_t cards;

	if (card)
		return open_one(card, tearing, out, error);
	if (glob(DRM_DIR_NAME "/card[0-9]*", 0, NULL, &cards) != 0) {
		error_describe(error, _("no display: there is no graphics card in %s"), DRM_DIR_NAME);
		return no_display(error);
	}

	int status = open_first(&cards, tearing, out, error);

	globfree(&cards);
	return status;
}

double drm_display_refresh_hz(const struct drm_display *display)
{
	const drmModeModeInfo *mode = &display->mode;
	double pixels = (double)mode->htotal * mode->vtotal * MAX(mode->vscan, 1);

	if (mode->flags & DRM_MODE_FLAG_INTERLACE)
		pixels /= 2;
	if (mode->flags & DRM_MODE_FLAG_DBLSCAN)
		pixels *= 2;
	return pixels > 0 ? mode->clock * 1e3 / pixels : 0;
}

int drm_display_flip(const struct drm_display *display, bool white, void *event_data)
{
	uint32_t flags = DRM_MODE_PAGE_FLIP_EVENT | (display->tearing ? DRM_MODE_PAGE_FLIP_ASYNC : 0);
	uint32_t picture = white ? display->white : display->black;

	for (int attempt = 1;; attempt++) {
		int status = drmModePageFlip(display->fd, display->crtc, picture, flags, event_data);

		if (status != -EBUSY || attempt == BUSY_ATTEMPTS)
			return status;
		usleep(BUSY_PAUSE_US);
	}
}

int drm_display_set(struct drm_display *display, bool white)
{
	return drmModeSetCrtc(display->fd, display->crtc, white ? display->white : display->black, 0, 0,
	                      &display->connector, 1, &display->mode);
}

/* The kernel brings its console back only when the card's last user leaves, and we may not be the last. */
static void restore(struct drm_display *display)
{
	drmModeCrtc *before = display->before;

	if (before->mode_valid && before->buffer_id)
		drmModeSetCrtc(display->fd, display->crtc, before->buffer_id, before->x, before->y,
		               display->connectors_before, display->connectors_before_count, &before->mode);
	else
		drmModeSetCrtc(display->fd, display->crtc, 0, 0, 0, NULL, 0, NULL);
	drmModeFreeCrtc(before);
}

void drm_display_close(struct drm_display *display)
{
	if (display->before)
		restore(display);
	if (display->connector)
		drmDropMaster(display->fd);
	close(display->fd);
	free(display);
}

#else

int drm_display_open(const char *card, bool tearing, struct drm_display **out, struct error *error)
{
	(void)card;
	(void)tearing;
	(void)out;
	error_describe(error,
	               _("this mousebench was built without libdrm, so it cannot take over a display"));
	error_remedy(error, _("Install libdrm-dev and build it again, or use --target terminal."));
	return -ENOTSUP;
}

#endif
