# @package _global_
# The claims of the RKML paper and its supplement. docs/outputs.md explains the rules.
exhibits:
  rkml-claims:
    kind: claims
    title: "The claims of the RKML paper"
    protocol: rkml
    dataset_in: file
    claims:
      - says: The kernel helps
        rule: {test: beats}
        rows:
          variants:
            - {label: RKML, method: rkml}
            - {label: RLML, method: rlml}
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}

      - says: Real-valued similarity beats binary constraints
        rule: {test: beats}
        rows:
          variants:
            - {label: RKML, method: rkml}
            - {label: RKMLH, method: rkmlh}
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}

      - says: RKML beats the non-linear metrics
        rule: {test: beats}
        rows:
          variants:
            - {label: RKML, method: rkml}
            - {label: Euclid, method: euclid}
            - {label: DBoost, method: dboost}
            - {label: BoostM, method: boostm}
            - {label: KBoost, method: kboost}
            - {label: KPCA, method: kpca}
            - {label: GDA, method: gda}
            - {label: KDCA, method: kdca}
            - {label: KLFDA, method: klfda}
            - {label: KITML, method: kitml}
            - {label: MLKR, method: mlkr}
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}

      - says: RKML beats the linear metrics
        rule: {test: beats}
        rows:
          variants:
            - {label: RKML, method: rkml}
            - {label: RCA, method: rca}
            - {label: DCA, method: dca}
            - {label: LMNN, method: lmnn}
            - {label: LFDA, method: lfda}
            - {label: ITML, method: itml}
            - {label: pRCA, method: prca}
            - {label: LDML, method: ldml}
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}

      - says: RKML beats the annotation models
        rule: {test: beats}
        rows:
          variants:
            - {label: RKML, method: rkml}
            - {label: Pop, method: pop}
            - {label: TP-R, method: tagprop_r}
            - {label: TP-D, method: tagprop_d}
            - {label: tRel, method: trel}
            - {label: SVML, method: svml}
            - {label: SVMK, method: svmk}
            - {label: 2PKNN, method: 2pknn}
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}

      - says: Test precision first rises with the rank
        rule: {test: beats}
        base: {method: rkml, measure: ap_at_1, vary: {delta: 0, n_landmarks: null}}
        rows: {param: rank, values: [0.1, 0.01], label: "r/n = {}"}

      - says: Test precision then saturates
        rule: {test: alike, margin: 5, relative: true}
        base: {method: rkml, measure: ap_at_1, vary: {delta: 0, n_landmarks: null}}
        rows: {param: rank, values: [0.3, 0.45, 0.6], label: "r/n = {}"}

      - says: Training precision goes on rising
        rule: {test: beats}
        base: {method: rkml, measure: ap_at_1, scored_on: train, vary: {delta: 0, n_landmarks: null}}
        rows: {param: rank, values: [0.6, 0.3], label: "r/n = {}"}

      - says: RKML is insensitive to m′
        rule: {test: alike, margin: 5, relative: true}
        base: {method: rkml}
        rows: {param: semantic_rank, values: [0.38, 0.2, 0.6, 0.99], label: "m′/m = {}"}
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}

      - says: RKML is insensitive to the number of Nyström samples
        rule: {test: alike, margin: 5, relative: true}
        base: {method: rkml}
        rows: {param: n_landmarks, values: [5000, 2000, 1000], label: "{} samples"}
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}

      - says: Tag weightings perform alike
        rule: {test: alike, margin: 5, relative: true}
        base: {method: rkml}
        rows:
          param: weighting
          values: [log-entropy, binary-binary, binary-normal, cosine, tf-idf, log-idf]
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}

      - says: Ways of making binary constraints perform alike in LMNN
        rule: {test: alike, margin: 5, relative: true}
        base: {method: lmnn}
        rows:
          variants:
            - {label: Tag topics, params: {constraints: topics}}
            - {label: Class labels, params: {constraints: classes}}
            - {label: Tag hierarchy, params: {constraints: hierarchy}}
            - {label: Tags and features, params: {constraints: joint}}
            - {label: Shared tags, params: {constraints: shared_tags}}
        columns: {measure: "ap_at_{}", values: [1, 4, 7, 10]}
