/* Infers colours from how the opponents play.
 *
 * An opponent who has seen a colour under a guard goes for that card. So each of its turns is searched
 * again under everything that it may know, and the knowledge that makes its choice a good one gains
 * weight. This is done for several styles of play, and the same turns show which style fits.
 *
 * A strong opponent infers too, and would be misread if it were taken to know only what it has seen. So
 * the observer also weighs its own turns, as the opponent may, and some styles play by what those give away.
 */
#ifndef MASTER_INFERENCE_H
#define MASTER_INFERENCE_H

#include "styles.h"

/* How well each style and arrangement explain one opponent's play. The largest is 1. */
typedef struct {
    float odds[SPHINX_ARRANGEMENTS][STYLES];
} master_evidence;

void evidence_init(master_evidence *evidence, int inference);

/* Follows a swap, given as the action's offset. */
void evidence_swap(master_evidence *evidence, const master_knowledge *tables, int swap);

/* Weighs a turn, after evidence_swap has followed its swap. Only the arrangements in `possible` are
 * updated, which are those that the observer could not rule out at the start of the turn.
 * `given_away` is NULL, or the evidence that the opponent has about the observer. */
void evidence_weigh_turn(master_evidence *evidence, master_search *search, const master_model *model,
                         const master_settings *settings, const seen_turn *turn,
                         const master_belief *possible, const master_evidence *given_away);

/* Weighs a guess by an opponent who had seen a set of slots. */
void evidence_weigh_guess(master_evidence *evidence, const master_knowledge *tables, sphinx_action guess,
                          unsigned looked);

/* Returns the odds of an arrangement. */
float evidence_total(const master_evidence *evidence, int arrangement);

/* Returns the odds of an arrangement, over some of the styles. */
float evidence_odds(const master_evidence *evidence, style_set styles, int arrangement);

/* Returns a style, with the chance that the evidence gives it under an arrangement. `random` is from 0 to 1.
 */
master_style evidence_draw_style(const master_evidence *evidence, int arrangement, double random);

enum { STYLE_BLIND, STYLE_RACER, STYLE_CARELESS_RACER, STYLE_CARELESS_MASTER, STYLE_MASTER, STYLE_KINDS };

/* Writes the chance of each of those kinds of style, if the arrangement is one of `possible`. */
void evidence_style_shares(const master_evidence *evidence, const master_belief *possible, float *shares);

/* Returns the chance that the opponent infers colours too, if the arrangement is one of `possible`. */
float evidence_of_inferring(const master_evidence *evidence, const master_belief *possible);

/* Multiplies a belief by the evidence. */
void evidence_apply(const master_evidence *evidence, master_belief *belief);

#endif
