# @package _global_
# The claims of the RMSL paper's Section IV. docs/outputs.md explains the rules.
exhibits:
  claims:
    kind: claims
    title: "The claims of the RMSL paper"
    protocol: rmsl
    dataset_in: file
    claims:
      - says: RMSL beats SFSS on the first pair of views
        rule: {test: beats}
        with: {labeled_per_class: [1, 3, 5, 10, 15]}
        base: {pair: 0}
        rows:
          variants:
            - {label: RMSL, method: rmsl}
            - {label: SFSS (ef), method: sfss, params: {fusion: early}}
            - {label: SFSS (lf), method: sfss, params: {fusion: late}}
        columns: {setting: labeled_per_class}

      - says: RMSL beats SFSS on the last pair of views
        rule: {test: beats}
        with: {labeled_per_class: [1, 3, 5, 10, 15]}
        base: {pair: -1}
        rows:
          variants:
            - {label: RMSL, method: rmsl}
            - {label: SFSS (ef), method: sfss, params: {fusion: early}}
            - {label: SFSS (lf), method: sfss, params: {fusion: late}}
        columns: {setting: labeled_per_class}

      - says: RMSL beats the paper's other baselines
        rule: {test: beats}
        with: {labeled_per_class: [1, 3, 5, 10, 15]}
        base: {pair: 0}
        rows:
          variants:
            - {label: RMSL, method: rmsl}
            - {label: FME, method: fme}
            - {label: CCA-LS, method: cca_ls}
            - {label: CCA-SVM, method: cca_svm}
            - {label: MVSSDR-LS, method: mvssdr_ls}
            - {label: TaylorBoost, method: taylorboost}
        columns: {setting: labeled_per_class}

      - says: Two views beat one
        rule: {test: beats, rows: "*+*", over: its own views, needs: two views}
        with: {labeled_per_class: [1, 3, 5, 10, 15]}
        base: {method: rmsl}
        rows: {views: singles_and_pairs}
        columns: {setting: labeled_per_class}

      # The same labelled images, among many unlabelled ones and among few.
      - says: Unlabelled images help, at 3 labels per class
        rule: {test: beats, needs: more than 400 training images}
        base: {method: rmsl, pair: 0, with: {labeled_per_class: 3}}
        rows:
          variants:
            - {label: The whole training set}
            - {label: 400 training images, with: {n_train: 400}}

      # The paper's two best points, against four of Figure 2's smaller ones.
      - says: Large μ and γ are best
        rule: {test: beats, rows: "μ = 1e6*", any: true}
        base: {method: rmsl, pair: 0, params: {lambda: 1, p: 1, q: 1}}
        rows:
          variants:
            - {label: "μ = 1e6, γ = 1e4", params: {mu: 1e6, gamma: 1e4}}
            - {label: "μ = 1e6, γ = 100", params: {mu: 1e6, gamma: 1e2}}
            - {label: "μ = 100, γ = 1", params: {mu: 1e2, gamma: 1}}
            - {label: "μ = 1, γ = 1", params: {mu: 1, gamma: 1}}
            - {label: "μ = 1, γ = 0.01", params: {mu: 1, gamma: 1e-2}}
            - {label: "μ = 1e-4, γ = 1e-4", params: {mu: 1e-4, gamma: 1e-4}}

      - says: A large λ collapses, with Algorithm 1
        rule: {test: beats, margin: 10, relative: true}
        base: {method: rmsl, pair: 0, vary: {solver: paper}}
        rows: {variants: [{label: λ = 0.01, vary: {lambda: 1e-2}}, {label: λ = 1e6, vary: {lambda: 1e6}}]}

      - says: A large λ collapses, with the joint solver
        rule: {test: beats, margin: 10, relative: true}
        base: {method: rmsl, pair: 0}
        rows: {variants: [{label: λ = 0.01, vary: {lambda: 1e-2}}, {label: λ = 1e6, vary: {lambda: 1e6}}]}

      - says: Network features beat hand-crafted ones
        rule:
          test: beats
          rows: "network: *"
          over: "hand-crafted: *"
          needs: a network view and a hand-crafted one
        with: {labeled_per_class: [1, 3, 5, 10, 15]}
        base: {method: rmsl}
        rows: {views: kinds}
        columns: {setting: labeled_per_class}

      - says: A few iterations suffice, with Algorithm 1
        rule: {test: converges, rows: Algorithm 1, iterations: 10, margin: 1}
        base: {method: rmsl, pair: 0, params: {mu: 1, gamma: 1, lambda: 1, p: 1, q: 1}}
        rows: {variants: [{label: Joint solver}, {label: Algorithm 1, vary: {solver: paper}}]}

      - says: A few iterations suffice, with the joint solver
        rule: {test: converges, rows: Joint solver, iterations: 10, margin: 1}
        base: {method: rmsl, pair: 0, params: {mu: 1, gamma: 1, lambda: 1, p: 1, q: 1}}
        rows: {variants: [{label: Joint solver}, {label: Algorithm 1, vary: {solver: paper}}]}
